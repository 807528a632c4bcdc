// Package spill keeps results in temporary files while their caller has no room
// for them in memory. Their functions have run, so it is too late to refuse them.
package spill

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mcpgen/mcpgen/internal/share"
)

// ErrNoRoom says that a caller has used its share of the disk.
var ErrNoRoom = errors.New("the caller has used its share of temporary files")

// File is a result on disk. It is encrypted with a key that only this process has.
type File struct {
	file *os.File
	size int
	key  cipher.Block
	hold share.Hold
}

// Write puts data in a new file, which counts against the account's share of disk.
func Write(disk *share.Pool, account string, data []byte) (_ *File, err error) {
	f := &File{size: len(data), hold: disk.Hold(account)}
	if !f.hold.Take(len(data)) {
		return nil, ErrNoRoom
	}
	if f.file, err = os.CreateTemp("", "mcpgen-result-"); err != nil {
		f.hold.Release()
		return nil, err
	}
	_ = os.Remove(f.file.Name()) // so that a crash leaves nothing behind; Windows refuses until Close

	key := make([]byte, 32)
	_, _ = rand.Read(key)         // it never fails
	f.key, _ = aes.NewCipher(key) // the length is valid
	w := cipher.StreamWriter{S: f.stream(), W: f.file}
	for part := range slices.Chunk(data, 256<<10) { // w copies what it is given
		if _, err := w.Write(part); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

// stream needs no nonce, since each file has its own key.
func (f *File) stream() cipher.Stream { return cipher.NewCTR(f.key, make([]byte, aes.BlockSize)) }

// Size returns the length of the result.
func (f *File) Size() int { return f.size }

// Read returns the result. It may be called concurrently, also with Close.
func (f *File) Read() ([]byte, error) {
	data := make([]byte, f.size)
	_, err := io.ReadFull(f.Reader(), data)
	return data, err
}

// Reader returns the result as a stream, for a caller that has no room for it.
func (f *File) Reader() io.Reader {
	return cipher.StreamReader{S: f.stream(), R: io.NewSectionReader(f.file, 0, int64(f.size))}
}

// Close removes the file.
func (f *File) Close() {
	_ = f.file.Close() // nothing is to be read from it again
	_ = os.Remove(f.file.Name())
	f.hold.Release()
}
