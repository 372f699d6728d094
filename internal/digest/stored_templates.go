package digest

import (
	"errors"
	"fmt"
	"io/fs"
	"testing/fstest"

	"scoutmail/internal/scout"
)

// maxTemplateBytes bounds a template that is stored in the database.
const maxTemplateBytes = 256 << 10

// ReadTemplates returns a folder's templates, so that they can be stored. It tries them as New does.
func ReadTemplates(folder fs.FS) (scout.Templates, error) {
	if err := checkFileNames(folder); err != nil {
		return nil, err
	}
	templates := scout.Templates{}
	for _, name := range templateFiles {
		switch info, err := fs.Stat(folder, name); {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case info.Size() > maxTemplateBytes:
			return nil, fmt.Errorf("%s is larger than %d KB", name, maxTemplateBytes>>10)
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		templates[name] = string(text)
	}
	_, err := new(Renderer).WithTemplates(templates)
	return templates, err
}

// WithTemplates returns a renderer that lays other templates over the built-in ones, and is otherwise the same.
func (r *Renderer) WithTemplates(templates scout.Templates) (*Renderer, error) {
	other := *r
	if len(templates) == 0 {
		return &other, other.loadTemplates(nil)
	}
	// This is the standard library's only folder in memory.
	folder := fstest.MapFS{}
	for name, text := range templates {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return &other, other.loadTemplates(folder)
}
