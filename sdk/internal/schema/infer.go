package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// For infers the schema of a struct from its fields and their tags, which
// sdk.NewTool documents.
func For[T any]() (*Schema, error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the input type %s is not a struct", t)
	}
	s, err := infer(t, nil)
	if err != nil {
		return nil, err
	}
	return s, s.compile()
}

// infer describes t. The structs being described are in outer.
func infer(t reflect.Type, outer []reflect.Type) (*Schema, error) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return infer(t.Elem(), outer)
	case kind == reflect.String:
		return &Schema{Type: String}, nil
	case kind == reflect.Bool:
		return &Schema{Type: Boolean}, nil
	case kind >= reflect.Int && kind <= reflect.Int64:
		return &Schema{Type: Integer}, nil
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return &Schema{Type: Integer, Minimum: new(0.0)}, nil
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &Schema{Type: Number}, nil
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		items, err := infer(t.Elem(), outer)
		return &Schema{Type: Array, Items: items}, err
	case kind == reflect.Struct && !slices.Contains(outer, t) && !decodesItself(t):
		return inferStruct(t, append(outer, t))
	}
	return nil, fmt.Errorf("%s has no plain schema: use strings, numbers, booleans, slices and structs", t)
}

// decodesItself reports whether t's JSON form is not its fields, like time.Time's.
func decodesItself(t reflect.Type) bool {
	_, json := reflect.PointerTo(t).MethodByName("UnmarshalJSON")
	_, text := reflect.PointerTo(t).MethodByName("UnmarshalText")
	return json || text
}

func inferStruct(t reflect.Type, outer []reflect.Type) (*Schema, error) {
	s := &Schema{Type: Object, Open: new(false)}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name != "" || strings.Contains(options, "string") {
			return nil, fmt.Errorf(`%s: a json tag may not name an embedded field, or have the option "string"`, field.Name)
		}
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		name = cmp.Or(name, field.Name)
		member, err := infer(field.Type, outer)
		if err == nil {
			err = member.applyTags(field.Tag)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.Properties = append(s.Properties, Property{name, member})
		if !strings.Contains(options, "omit") && member.Default == nil && field.Type.Kind() != reflect.Pointer {
			s.Required = append(s.Required, name)
		}
	}
	return s, nil
}

func (s *Schema) applyTags(tag reflect.StructTag) error {
	s.Description, s.Pattern = tag.Get("jsonschema"), tag.Get("pattern")
	if values := tag.Get("enum"); values != "" {
		s.Enum = strings.Split(values, ",")
	}
	if s.Type != String && (s.Enum != nil || s.Pattern != "") {
		return fmt.Errorf("the enum and pattern tags are for strings, not for type %s", s.Type)
	}
	if value, ok := tag.Lookup("default"); ok {
		s.Default = quote(value) // compile gives it the right type
	}
	low, high := &s.Minimum, &s.Maximum
	switch s.Type {
	case String:
		low, high = &s.MinLength, &s.MaxLength
	case Array:
		low, high = &s.MinItems, &s.MaxItems
	}
	for key, bound := range map[string]**float64{"min": low, "max": high} {
		if text, ok := tag.Lookup(key); ok {
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return fmt.Errorf("the %s tag %q is not a number", key, text)
			}
			*bound = &value
		}
	}
	return nil
}
