package hostcode

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// An effect says what a library function writes through its arguments. Machine code does not show how large
// an object is, so a call of any other function costs all of the frame above the addresses that it is given.
type effect []write

type write struct {
	argument int
	// bytes is the size, or 0 if the argument sizeIn gives it.
	bytes, sizeIn int
	// later is true if the function keeps the pointer, and may write through it afterwards.
	later bool
}

var effects = map[string]effect{}

func define(names string, e effect) {
	for name := range strings.FieldsSeq(names) {
		effects[name] = e
	}
}

// writesArguments holds the functions that may write through any argument, but keep none of them.
var writesArguments = strings.Fields(`sprintf snprintf __sprintf_chk __snprintf_chk sscanf fscanf scanf __isoc99_sscanf
	__isoc99_fscanf __isoc99_scanf __isoc23_sscanf __isoc23_fscanf fread __fread_chk fgets __fgets_chk read strcpy
	strncpy strcat strncat __strcpy_chk __memcpy_chk __memset_chk stat fstat getrusage getopt cudaMalloc3D
	cudaMalloc3DArray cudaMemcpy2D cudaMemcpy2DFromArray cudaMemcpyFromArray cudaCreateChannelDesc
	cudaPointerGetAttributes`)

func init() {
	define(`printf __printf_chk fprintf __fprintf_chk puts fputs putchar putc fputc fwrite fflush perror fopen fclose
		malloc calloc free _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm strlen strcmp strncmp memcmp atoi atol atof
		rand srand random drand48 clock __cxa_guard_acquire __cxa_guard_release _ZNSt6chrono3_V212steady_clock3nowEv
		_ZNSt6chrono3_V212system_clock3nowEv aligned_alloc getenv strchr strrchr strstr strcasecmp fseek ftell feof
		srand48 lrand48 cudaMemcpyToArray cudaMemcpy2DToArray cudaMemset2D cudaMemPrefetchAsync cudaMemAdvise
		cudaFree cudaFreeHost cudaFreeAsync cudaDeviceSynchronize cudaStreamSynchronize cudaEventSynchronize
		cudaEventRecord cudaEventDestroy cudaStreamDestroy cudaStreamWaitEvent cudaGetLastError cudaPeekAtLastError
		cudaGetErrorString cudaGetErrorName cudaSetDevice cudaMemcpyToSymbol cudaMemcpyToSymbolAsync
		cudaFuncSetCacheConfig`, effect{})
	define(`cudaMalloc cudaMallocHost cudaMallocManaged cudaMallocAsync cudaHostAlloc cudaMallocArray cudaEventCreate
		cudaEventCreateWithFlags cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority
		cudaCreateTextureObject cudaCreateSurfaceObject cudaGetSymbolAddress posix_memalign time`,
		effect{{argument: 0, bytes: 8}})
	define(`cudaGetDevice cudaGetDeviceCount cudaDeviceGetAttribute cudaEventElapsedTime cudaEventElapsedTime_v2
		cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags`,
		effect{{argument: 0, bytes: 4}})
	define("cudaMallocPitch cudaMemGetInfo", effect{{argument: 0, bytes: 8}, {argument: 1, bytes: 8}})
	define("cudaGetDeviceProperties cudaGetDeviceProperties_v2", effect{{argument: 0, bytes: 1032}})
	define("cudaFuncGetAttributes", effect{{argument: 0, bytes: 144}})
	define("gettimeofday", effect{{argument: 0, bytes: 16}, {argument: 1, bytes: 8}})
	define("clock_gettime", effect{{argument: 1, bytes: 16}})
	define("strtol strtoul strtoll strtoull strtod strtof __isoc23_strtol", effect{{argument: 1, bytes: 8}})
	define("cudaMemcpy cudaMemset cudaMemcpyFromSymbol memset", effect{{argument: 0, sizeIn: 2}})
	define("cudaMemcpyAsync cudaMemsetAsync", effect{{argument: 0, sizeIn: 2, later: true}})
	define("sincos", effect{{argument: 0, bytes: 8}, {argument: 1, bytes: 8}})
	define("sincosf", effect{{argument: 0, bytes: 4}, {argument: 1, bytes: 4}})
	define("modf modff frexp frexpf rand_r cudaDriverGetVersion cudaRuntimeGetVersion", effect{{argument: 0, bytes: 8}})
	for name := range strings.FieldsSeq(`sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p ceil floor round lround
		trunc rint fmod fmin fmax hypot sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc ldexp`) {
		define(name+" "+name+"f", effect{})
	}
}

// stringBytes is the size of libstdc++'s strings, which point into themselves.
const stringBytes = 32

// stringFunctions leaves out the few members of a string that write through another argument.
var stringFunctions = []string{"9_M_create", "10_M_dispose", "9_M_append", "10_M_replace", "9_M_assign", "C1", "D1"}

func effectOf(name string) (e effect, isKnown bool) {
	const stringClass = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
	if member, isOfString := strings.CutPrefix(name, stringClass); isOfString && !strings.Contains(member, "OS4_") {
		e = effect{{argument: 0, bytes: stringBytes, later: true}}
		if strings.HasPrefix(member, stringFunctions[0]) {
			e = append(e, write{argument: 1, bytes: 8})
		}
		return e, slices.ContainsFunc(stringFunctions, func(f string) bool { return strings.HasPrefix(member, f) })
	}
	// Writing to a stream changes the stream only, whose address was handed out when it was made.
	for _, prefix := range []string{"_ZNSo", "_ZSt16__ostream_insert", "_ZStlsI", "_ZSt4endl"} {
		if strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "_ZNSoC") {
			return effect{}, true
		}
	}
	e, isKnown = effects[name]
	return e, isKnown
}

// applyEffect applies a call of a library function, and reports whether it knows the function.
func (m model) applyEffect(name string, call *flow.Call, machine flow.Machine) bool {
	switch name {
	case "memcpy", "memmove":
		return copyMemory(call, machine)
	case "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext", "swapcontext":
		machine.ShareFrame() // They return again, after the code that follows them has run.
		return true
	}
	if slices.Contains(writesArguments, name) {
		machine.ForgetArguments(call)
		return true
	}
	e, isKnown := effectOf(name)
	usesStream := false
	if !isKnown {
		e, usesStream = streamEffect(name, m.image.Machine)
	}
	if !isKnown && !usesStream {
		return false
	}
	for _, w := range e {
		size := int64(w.bytes)
		if given, isNumber := call.Argument(w.sizeIn).Number(); w.bytes == 0 && isNumber && given < 1<<31 {
			size = max(int64(given), 1)
		}
		if w.later {
			machine.Share(call.Argument(w.argument), size)
		} else {
			machine.Forget(call.Argument(w.argument), size)
		}
	}
	if name == "memset" {
		machine.Return(call.Argument(0))
	}
	markLimits(name, call, machine)
	mayWaitForGPU := m.sharesHostMemory && strings.HasPrefix(name, "cuda")
	if usesStream || mayWaitForGPU {
		machine.ForgetEscaped()
	}
	return true
}

// copyMemory follows the copy of a small struct, which unoptimised code leaves to memcpy. It reports whether it did.
func copyMemory(call *flow.Call, machine flow.Machine) bool {
	const largest = 256
	to, from := call.Argument(0), call.Argument(1)
	size, isKnown := call.Argument(2).Number()
	switch {
	case isKnown && size <= largest && size%4 == 0:
		for offset := int64(0); offset < int64(size); offset += 8 {
			width := uint8(min(int64(size)-offset, 8))
			machine.Store(to, offset, width, call.Load(from, offset, width))
		}
	case from.InFrame():
		return false // The bytes may hold addresses in the frame.
	default:
		machine.Forget(to, 0)
	}
	machine.Return(to)
	return true
}

func neverReturns(name string) bool {
	switch name {
	case "exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_fail", "__stack_chk_fail", "__chk_fail",
		"__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_throw_bad_array_new_length",
		"__cxa_call_unexpected", "__cxa_call_terminate", "_Unwind_Resume", "_ZSt9terminatev", "pthread_exit",
		"longjmp", "__longjmp_chk", "err", "errx":
		return true
	}
	isOfLibstdcxx := strings.HasPrefix(name, "_ZSt")
	return isOfLibstdcxx && (strings.Contains(name, "__throw_") || strings.Contains(name, "assert_fail"))
}
