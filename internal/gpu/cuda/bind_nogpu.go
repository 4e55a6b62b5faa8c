//go:build nogpu || !(linux || windows) || !(amd64 || arm64)

package cuda

func bind(_, _ map[string]any) error {
	return ErrNotInBuild
}
