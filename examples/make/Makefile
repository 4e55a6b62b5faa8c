# Run make with launchfit and nvcc on the PATH. Choose GPUs with DEVICES="-d rtx-3090 -d h100".
DEVICES ?= -d jetson-nano -d agx-xavier
NVCC ?= nvcc
NVCCFLAGS := -Wno-deprecated-gpu-targets $(shell launchfit flags $(DEVICES))
# conda's nvcc does not find its own libraries.
LDFLAGS += $(addprefix -L,$(wildcard $(dir $(shell command -v $(NVCC)))../targets/*/lib))

.DELETE_ON_ERROR:

# 4. Build against the real headers, and check the result: its constants can change its resource usage.
build/saxpy: saxpy.cu build/tuned
	$(NVCC) $(NVCCFLAGS) -Ibuild/include $(LDFLAGS) $< -o $@
	launchfit check $@ $(DEVICES) --picks build/include/launch_config.toml --quiet

# 3. Tune from the probe's resource usage. Its launches have the stand-ins' blocks, so leave them unread.
build/tuned: build/probe.o launchfit.toml
	launchfit tune $< --no-find $(DEVICES) --format header,toml --out build/include
	touch $@

# 2. Compile once against the stand-ins.
build/probe.o: saxpy.cu build/bootstrapped
	$(NVCC) $(NVCCFLAGS) -Ibuild/bootstrap -c $< -o $@

# 1. The source includes the headers that are made from it, so start with stand-ins.
build/bootstrapped: launchfit.toml Makefile
	launchfit tune --bootstrap $(DEVICES) --out build/bootstrap --quiet
	touch $@

.PHONY: clean
clean:
	rm -rf build
