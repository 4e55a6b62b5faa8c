package symbol

import (
	"slices"
	"testing"
)

func TestName(t *testing.T) {
	for symbol, want := range map[string]string{
		"_ZN3img4foldIfLi3EEEvPT_": "img::fold<float, 3>",
		"plain_c":                  "plain_c",
		"__nv_static_22__b07937d0_4_t_cu__Z1fv__Z4kernPf": "kern",
		"Z4blurPfi": "blur", "_Zbroken": "_Zbroken",
		"__nv_static_25__d53ff097_4_b_cu_41892e9d__Z4kernPf": "kern",
		"void fold<float, 4>(float*, void (*)(int))":         "fold<float, 4>",
	} {
		if got := NameOf(symbol); got != want {
			t.Errorf("%s is named %q, want %q", symbol, got, want)
		}
	}
}

func TestMatch(t *testing.T) {
	const (
		foldFloat, foldDouble = "_ZN3img4foldIfLi3EEEvPT_", "_ZN3img4foldIdLi5EEEvPT_"
		ofFloat, ofInt        = "_Z4fillPKf", "_Z4fillPi"
		anonymous, library    = "_ZN36_GLOBAL__N__c78a5f79_4_a_cu_43cf90c44anonEPf",
			"_ZN3cub17CUB_200802_SM_53011EmptyKernelIvEEvv"
	)
	x := NewIndex()
	for _, s := range []string{foldFloat, foldDouble, ofFloat, ofInt, anonymous, library} {
		x.Add(s, NameOf(s))
	}
	for pattern, want := range map[string][]string{
		foldFloat: {foldFloat}, "img::fold<float,3>": {foldFloat}, "void img::fold<float, (int)3>(T1 *)": {foldFloat},
		"img::fold":           {foldDouble, foldFloat},
		"fold":                {foldDouble, foldFloat},
		"fold<double, 5>":     {foldDouble},
		"fold<int, 3>":        nil,
		"fill(const float *)": {ofFloat},
		"fill":                {ofFloat, ofInt},
		"img::*":              {foldDouble, foldFloat},
		"f*l":                 {ofFloat, ofInt},
		"<unnamed>::anon":     {anonymous},
		"*":                   {ofFloat, ofInt, anonymous, foldDouble, foldFloat},
		"cub::*":              {library},
		"old":                 nil,
	} {
		if got := x.Match(pattern); !slices.Equal(got, want) {
			t.Errorf("%s matches %v, want %v", pattern, got, want)
		}
	}
}

func TestStable(t *testing.T) {
	for name, want := range map[string]string{
		"img::blur<float>":                              "img::blur<float>",
		"img::(anonymous namespace)::blur":              "img::blur",
		"blur<<unnamed>::Box>":                          "blur<Box>",
		"`anonymous namespace'::blur":                   "blur",
		"_GLOBAL__N__1a2b3c4d_7_blur_cu_5e6f7a8b::blur": "blur",
		"cub::CUB_200802_SM_860::EmptyKernel<void>":     "cub::EmptyKernel<void>",
		"thrust::THRUST_200802_SM_860_NS::plus<int>":    "thrust::plus<int>",
	} {
		if got := Stable(name); got != want {
			t.Errorf("Stable(%q) = %q; want %q", name, got, want)
		}
	}
}

func BenchmarkStable(b *testing.B) {
	for b.Loop() {
		Stable("img::filters::convolve<float, 5, img::Border<img::Clamp>>(float*, float const*, int, int)")
	}
}

func FuzzIndex(f *testing.F) {
	f.Add("_ZN3img4foldIfLi3EEEvPT_")
	f.Add("void a::b<(c>d), e<f>>(g (*)(h))")
	f.Fuzz(func(t *testing.T, symbol string) {
		x := NewIndex()
		x.Add(symbol, NameOf(symbol))
		x.Match(Short(NameOf(symbol)))
		x.MatchLaunched(symbol, NsightCompute)
		if len(x.Match("*")) != 1 {
			t.Errorf("* does not match %q", symbol)
		}
	})
}

func TestShortCutsOnlyTemplateArguments(t *testing.T) {
	const declaration = "void tk<double, 32, 1>(const T1 *, T1 *, unsigned long)"
	if got := Short(declaration); got != declaration {
		t.Errorf("got %s", got)
	}
}

func TestOtherInstancesAreTheNearest(t *testing.T) {
	x := NewIndex()
	for _, symbol := range []string{"_Z2ukILj1EEvPf", "_Z2ekIL4Mode0EEvPf"} {
		x.Add(symbol, NameOf(symbol))
	}
	if got := x.Nearest("void uk<(unsigned int)257>(float *)"); len(got) != 1 || got[0] != "uk<1u>" {
		t.Errorf("got %v", got)
	}
}
