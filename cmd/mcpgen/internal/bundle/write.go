package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// CheckFolder returns an error if writing the release to dir would replace a server.json that is kept by hand.
func (r *Release) CheckFolder(dir string) error {
	path := filepath.Join(dir, ListingName)
	switch _, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case r.Repository != nil && !isGenerated(path):
		return fmt.Errorf("mcpgen did not write %s; move it away, or choose another folder with --out", path)
	}
	return nil
}

func isGenerated(path string) bool {
	var listing struct {
		Meta listingMeta `json:"_meta"`
	}
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, &listing) == nil && listing.Meta.Publisher.Tool == toolName
}

// Write puts the files in dir. It writes them all under other names first, so that a full disk replaces nothing.
// If they include no server.json, it removes one from an earlier run, whose digests would be out of date.
func Write(dir string, files []File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".mcpgen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(staging, f.Name), f.Data, 0o666); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := os.Rename(filepath.Join(staging, f.Name), filepath.Join(dir, f.Name)); err != nil {
			return err
		}
	}
	listing := filepath.Join(dir, ListingName)
	if !slices.ContainsFunc(files, func(f File) bool { return f.Name == ListingName }) && isGenerated(listing) {
		return os.Remove(listing)
	}
	return nil
}
