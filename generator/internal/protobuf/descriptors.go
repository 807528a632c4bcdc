// Package protobuf reads what protoc-gen-go has left in a Go file: the descriptors of
// messages and enums, their comments, and protovalidate's rules. It works on the
// source alone, since mcpgen never runs the user's code.
package protobuf

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/protowire"
)

// File holds the messages and enums of one Go file, by their Go names.
type File struct {
	Messages map[string]*Message
	Enums    map[string]*Enum
}

// Message describes a message.
type Message struct {
	Name   string
	Fields []*Field
	Oneofs []*Oneof // without those that only stand for the keyword optional
	// Unsupported names the message's own protovalidate rules, which no keyword can say.
	Unsupported []string
}

// Oneof describes a set of fields of which at most one is set.
type Oneof struct {
	Name     string
	Required bool
}

// Field describes a field of a message.
type Field struct {
	Name, JSONName string
	Number         int
	Oneof          *Oneof
	GroupName      string // for a group, its type's name, by which protojson also knows the field
	HasPresence    bool   // being unset differs from being zero

	Required, OutputOnly, InputOnly, Deprecated bool
	Redacted                                    bool // it has the option debug_redact

	Rules Rules
}

var afterUnderscore = regexp.MustCompile(`_[a-z]`)

// MaskName returns the field's name in the JSON of a FieldMask, which ignores json_name. It returns ""
// if the declared name has a capital letter, which that JSON cannot express.
func (f *Field) MaskName() string {
	if f.Name != strings.ToLower(f.Name) {
		return ""
	}
	return afterUnderscore.ReplaceAllStringFunc(f.Name, beginWord)
}

// Enum describes an enum.
type Enum struct {
	Values []EnumValue
	// Prefix and a value's name make the name of its Go constant.
	Prefix string
}

// EnumValue is one of an enum's names.
type EnumValue struct {
	Name   string
	Number int
}

// The numbers of fields and enum values in google/protobuf/descriptor.proto.
const (
	anyName = 1 // of a message, field, oneof, enum or enum value

	fileMessages, fileEnums, fileOptions, fileSyntax                          = 4, 5, 8, 12
	messageFields, messageNested, messageEnums, messageOptions, messageOneofs = 2, 3, 4, 7, 8
	fieldNumber, fieldLabel, fieldType, fieldOptions                          = 3, 4, 5, 8
	fieldTypeName, fieldOneof, fieldJSONName, fieldIsOptional                 = 6, 9, 10, 17
	oneofOptions, enumValues, enumValueNumber                                 = 2, 2, 2
	optionDeprecated, optionRedact, optionFieldFeatures, optionFileFeatures   = 3, 16, 21, 50

	labelRequired, labelRepeated                      = 2, 3
	typeGroup, typeMessage                            = 10, 11
	featurePresence, presenceImplicit, presenceLegacy = 1, 2, 3
	featureEncoding, encodingDelimited                = 5, 2
)

// Read returns the descriptors in a Go file. There are none if protoc-gen-go did not write it.
func Read(syntax *ast.File) *File {
	f := &File{map[string]*Message{}, map[string]*Enum{}}
	file, ok := protowire.Parse(rawDescriptor(syntax))
	if !ok {
		return f
	}
	features := file.Message(fileOptions).Message(optionFileFeatures)
	if file.Text(fileSyntax) == "proto3" {
		features = protowire.Message{{Number: featurePresence, Bits: presenceImplicit}}
	}
	f.add("", file.Messages(fileMessages), file.Messages(fileEnums), features)
	return f
}

var descriptorName = regexp.MustCompile(`^file_.+_rawDesc$`)

// rawDescriptor returns the bytes of the file's descriptor. Depending on its version, protoc-gen-go
// writes them as a []byte, as a conversion of one to a string, or as a sum of strings.
func rawDescriptor(syntax *ast.File) (data []byte) {
	for _, decl := range syntax.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || len(group.Specs) != 1 {
			continue
		}
		spec, ok := group.Specs[0].(*ast.ValueSpec)
		if !ok || !descriptorName.MatchString(spec.Names[0].Name) {
			continue
		}
		for node := range ast.Preorder(spec) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value) // the parser has checked it
				data = append(data, text...)
			} else if ok {
				b, _ := strconv.ParseUint(literal.Value, 0, 8)
				data = append(data, byte(b))
			}
		}
		break
	}
	return data
}

// add adds the types that a file or a message declares. scope is "" or ends with a dot.
func (f *File) add(scope string, messages, enums []protowire.Message, features protowire.Message) {
	for _, e := range enums {
		name := goName(scope + e.Text(anyName))
		enum := &Enum{Prefix: name + "_"}
		if scope != "" {
			enum.Prefix = goName(strings.TrimSuffix(scope, ".")) + "_"
		}
		for _, v := range e.Messages(enumValues) {
			enum.Values = append(enum.Values, EnumValue{v.Text(anyName), v.Int(enumValueNumber)})
		}
		f.Enums[name] = enum
	}
	for _, m := range messages {
		name := scope + m.Text(anyName)
		f.Messages[goName(name)] = readMessage(m, features)
		f.add(name+".", m.Messages(messageNested), m.Messages(messageEnums), features)
	}
}

func readMessage(m protowire.Message, features protowire.Message) *Message {
	options := m.Message(messageOptions).Message(protovalidate)
	message := &Message{Name: m.Text(anyName), Unsupported: messageRules(options)}
	var oneofs []*Oneof
	for _, o := range m.Messages(messageOneofs) {
		oneofs = append(oneofs, &Oneof{o.Text(anyName), o.Message(oneofOptions).Message(protovalidate).Int(oneofRequired) != 0})
	}
	for _, f := range m.Messages(messageFields) {
		field := readField(f, message.Name, features)
		if f.Has(fieldOneof) && f.Int(fieldIsOptional) == 0 {
			field.Oneof = oneofs[f.Int(fieldOneof)]
			if !slices.Contains(message.Oneofs, field.Oneof) {
				message.Oneofs = append(message.Oneofs, field.Oneof)
			}
		}
		message.Fields = append(message.Fields, field)
	}
	return message
}

// readField reads a field of the named message. features are those of the file.
func readField(f protowire.Message, message string, features protowire.Message) *Field {
	options, label, kind := f.Message(fieldOptions), f.Int(fieldLabel), f.Int(fieldType)
	features = slices.Concat(features, options.Message(optionFieldFeatures))
	presence := features.Int(featurePresence)
	field := &Field{
		Name: f.Text(anyName), JSONName: f.Text(fieldJSONName), Number: f.Int(fieldNumber),
		HasPresence: label != labelRepeated && (presence != presenceImplicit || kind == typeMessage || f.Has(fieldOneof)),
		Required:    label == labelRequired || presence == presenceLegacy || protowire.Required.In(options),
		OutputOnly:  protowire.OutputOnly.In(options), InputOnly: protowire.InputOnly.In(options),
		Deprecated: options.Int(optionDeprecated) != 0, Redacted: options.Int(optionRedact) != 0,
		Rules: newRules(options.Message(protovalidate)),
	}
	typeName := f.Text(fieldTypeName)
	base := typeName[strings.LastIndexByte(typeName, '.')+1:]
	isDelimited := kind == typeGroup || kind == typeMessage && features.Int(featureEncoding) == encodingDelimited
	if isDelimited && strings.ToLower(base) == field.Name && strings.HasSuffix(typeName, "."+message+"."+base) {
		field.GroupName = base
	}
	if !f.Has(fieldJSONName) {
		field.JSONName = afterUnderscores.ReplaceAllStringFunc(field.Name, beginWord)
	}
	return field
}

var afterUnderscores = regexp.MustCompile(`_+[a-z]?`)

// goNameParts matches what [goName] changes: the start of a name or a word, and a letter after a digit.
var goNameParts = regexp.MustCompile(`(^|\.)_[a-z]?|(^|[._0-9])[a-z]|\.`)

// goName returns the name that protoc-gen-go gives a type, from its name within the package.
func goName(name string) string {
	var b strings.Builder
	end := 0
	for _, at := range goNameParts.FindAllStringSubmatchIndex(name, -1) {
		part := name[at[0]:at[1]]
		switch hasLeadingUnderscore := at[2] >= 0; {
		case hasLeadingUnderscore:
			part = strings.NewReplacer("_", "X", ".", "_").Replace(strings.ToUpper(part))
		case part == ".":
			part = "_"
		default:
			part = beginWord(part)
		}
		b.WriteString(name[end:at[0]] + part)
		end = at[1]
	}
	return b.String() + name[end:]
}

// beginWord turns "_a" into "A".
func beginWord(s string) string { return strings.ToUpper(strings.TrimLeft(s, "._")) }
