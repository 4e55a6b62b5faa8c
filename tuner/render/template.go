package render

import (
	"bytes"
	"embed"
	"fmt"
	"strconv"
	"sync"
	"text/template"

	"github.com/launchfit/launchfit/occupancy"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed on first use, so that commands that generate nothing do not pay for it.
var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"list": list}
	return template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "templates/*"))
})

// buffers saves growing a new buffer for every kernel and every header, which may have megabytes.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// execute returns the text of the named template. The templates are embedded and the types of their
// data are fixed, so an error is a bug in this package whatever the input.
func execute(name string, data any) []byte {
	text := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(text)
	text.Reset()
	if err := templates().ExecuteTemplate(text, name, data); err != nil {
		panic(fmt.Sprintf("render: embedded template: %v", err))
	}
	return bytes.Clone(text.Bytes())
}

// list returns the axes as C++ and TOML both write them: "32, 8, 1".
func list(d occupancy.Dim3) string {
	return strconv.FormatInt(d[0], 10) + ", " + strconv.FormatInt(d[1], 10) + ", " + strconv.FormatInt(d[2], 10)
}
