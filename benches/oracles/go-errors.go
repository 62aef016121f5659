// Print what go/types finds wrong in a module that needs only the standard library.
//
//	go run go-errors.go ROOT MODULE
//
// It checks the module once for each line of its input, and ends each report with an empty line. Unlike the
// compiler, it goes on past a package with errors, and calls an unused import or variable a warning.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

type module struct {
	path      string
	standard  types.Importer
	positions *token.FileSet
	checked   map[string]*types.Package
}

func (m *module) Import(path string) (*types.Package, error) {
	rest, isOwn := strings.CutPrefix(path, m.path)
	if !isOwn {
		return m.standard.Import(path)
	}
	if known := m.checked[path]; known != nil {
		return known, nil
	}
	listing, err := build.ImportDir("."+rest, 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range listing.GoFiles {
		file, err := parser.ParseFile(m.positions, filepath.Join("."+rest, name), nil, 0)
		if err != nil {
			fmt.Printf("%s:1:1: error: %v\n", name, err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: m, Error: m.report}
	m.checked[path], _ = config.Check(path, m.positions, files, nil)
	return m.checked[path], nil
}

func (m *module) report(err error) {
	fault, severity := err.(types.Error), "error"
	if strings.Contains(fault.Msg, "and not used") {
		severity = "warning"
	}
	fmt.Printf("%v: %s: %s\n", m.positions.Position(fault.Pos), severity, strings.ReplaceAll(fault.Msg, "\n", " "))
}

func main() {
	if len(os.Args) != 3 || os.Chdir(os.Args[1]) != nil {
		fmt.Fprintln(os.Stderr, "usage: go-errors ROOT MODULE")
		os.Exit(2)
	}
	standard := importer.ForCompiler(token.NewFileSet(), "source", nil)
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); fmt.Println() {
		m := module{os.Args[2], standard, token.NewFileSet(), map[string]*types.Package{}}
		filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
			if strings.HasPrefix(entry.Name(), "_") {
				return filepath.SkipDir
			}
			if entry.IsDir() {
				m.Import(filepath.ToSlash(filepath.Join(m.path, folder)))
			}
			return nil
		})
	}
}
