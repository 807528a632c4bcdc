// Command protoc stands in for the protobuf compiler, so that tests need only Go:
//
//	protoc -plugin protoc-gen-go [-option OPTIONS] FILE.proto...
//
// The plugin is a command line. It writes beside each file. A file may import the well-known
// types, google/api/field_behavior.proto and buf/validate/validate.proto.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	_ "buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/bufbuild/protocompile"
	_ "google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	log.SetFlags(0)
	plugin := flag.String("plugin", "protoc-gen-go", "the plugin's command line")
	option := flag.String("option", "", "more options for the plugin, separated by commas")
	flag.Parse()
	request, err := compile(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	request.Parameter = new(strings.TrimSuffix("paths=source_relative,"+*option, ","))
	if err := generate(strings.Fields(*plugin), request); err != nil {
		log.Fatal(err)
	}
}

func compile(names []string) (*pluginpb.CodeGeneratorRequest, error) {
	linked := protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
		file, err := protoregistry.GlobalFiles.FindFileByPath(path)
		return protocompile.SearchResult{Desc: file}, err
	})
	compiler := protocompile.Compiler{
		Resolver:       protocompile.WithStandardImports(protocompile.CompositeResolver{new(protocompile.SourceResolver), linked}),
		SourceInfoMode: protocompile.SourceInfoStandard,
	}
	files, err := compiler.Compile(context.Background(), names...)
	request, seen := &pluginpb.CodeGeneratorRequest{FileToGenerate: names}, map[string]bool{}
	var add func(protoreflect.FileDescriptor) // a file must follow those that it imports
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i))
		}
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		add(files[i])
	}
	return request, err
}

func generate(plugin []string, request *pluginpb.CodeGeneratorRequest) error {
	input, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	cmd := exec.Command(plugin[0], plugin[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	var response pluginpb.CodeGeneratorResponse
	if err := errors.Join(err, proto.Unmarshal(output, &response)); err != nil {
		return err
	} else if response.Error != nil {
		return errors.New(response.GetError())
	}
	for _, file := range response.File {
		err := errors.Join(os.MkdirAll(filepath.Dir(file.GetName()), 0o777), os.WriteFile(file.GetName(), []byte(file.GetContent()), 0o666))
		if err != nil {
			return err
		}
	}
	return nil
}
