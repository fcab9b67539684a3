// Package schema is the plain subset of JSON Schema that every MCP client
// accepts. It infers a schema from a Go type, and reads arguments against one
// the way models send them.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Type is a JSON Schema type. A schema has exactly one.
type Type string

// The types of the subset.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Array   Type = "array"
	Object  Type = "object"
)

// Schema describes one value.
type Schema struct {
	Type        Type            `json:"type"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Pattern     string          `json:"pattern,omitempty"`
	Minimum     *float64        `json:"minimum,omitempty"`
	Maximum     *float64        `json:"maximum,omitempty"`
	MinLength   *float64        `json:"minLength,omitempty"`
	MaxLength   *float64        `json:"maxLength,omitempty"`
	MinItems    *float64        `json:"minItems,omitempty"`
	MaxItems    *float64        `json:"maxItems,omitempty"`
	Items       *Schema         `json:"items,omitempty"`
	Properties  Properties      `json:"properties,omitzero"`
	Required    []string        `json:"required,omitempty"`
	Open        *bool           `json:"additionalProperties,omitempty"` // false on every object

	pattern *regexp.Regexp
}

// Property is one member of an object.
type Property struct {
	Name string
	*Schema
}

// Properties keeps an object's members in the order of their declaration,
// which is the order in which a model reads them.
type Properties []Property

// MarshalJSON writes the properties as one object.
func (ps Properties) MarshalJSON() ([]byte, error) {
	var object objectWriter
	for _, p := range ps {
		value, err := json.Marshal(p.Schema)
		if err != nil {
			return nil, err
		}
		object.add(p.Name, value)
	}
	return object.close(), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (ps *Properties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("properties is not an object")
	}
	*ps = Properties{}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		p := Property{Name: fmt.Sprint(name), Schema: new(Schema)}
		if err := decoder.Decode(p.Schema); err != nil {
			return err
		}
		*ps = append(*ps, p)
	}
	return nil
}

// Parse reads a tool's input schema, and refuses one outside the subset.
// Keywords that it does not know are dropped, since a later SDK may add some.
func Parse(data []byte) (*Schema, error) {
	s := new(Schema)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, err
	}
	if s.Type != Object {
		return nil, errors.New("the input is not an object")
	}
	return s, s.compile()
}

// Property returns the schema of an object's member, or nil.
func (s *Schema) Property(name string) *Schema {
	for _, p := range s.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// With returns a copy of an object's schema with more optional members.
func (s *Schema) With(more ...Property) *Schema {
	wider := *s
	wider.Properties = append(slices.Clone(s.Properties), more...)
	return &wider
}

// compile checks a schema and readies it for Coerce.
func (s *Schema) compile() (err error) {
	switch s.Type {
	case String:
		if s.Pattern != "" {
			s.pattern, err = regexp.Compile(s.Pattern)
		}
	case Integer, Number, Boolean:
	case Array:
		if s.Items == nil {
			return errors.New("an array has no items")
		}
		err = s.Items.compile()
	case Object:
		err = s.compileObject()
	default:
		return fmt.Errorf("the type %q is not one of string, integer, number, boolean, array and object", s.Type)
	}
	if err == nil && s.Default != nil {
		s.Default, err = s.coerce("the default", s.Default)
	}
	return err
}

func (s *Schema) compileObject() error {
	if s.Open == nil || *s.Open {
		return errors.New("an object lacks additionalProperties: false")
	}
	if s.Properties == nil {
		s.Properties = Properties{} // some clients require the keyword
	}
	for _, p := range s.Properties {
		if p.Name == "" || s.Property(p.Name) != p.Schema {
			return fmt.Errorf("the name %q is empty or used twice", p.Name)
		}
		if err := p.compile(); err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	for _, name := range s.Required {
		if s.Property(name) == nil {
			return fmt.Errorf("%s is required but not declared", name)
		}
	}
	return s.checkDescribed()
}

func (s *Schema) checkDescribed() error {
	for _, p := range s.Properties {
		if p.Description == "" {
			return fmt.Errorf("%s has no description (the jsonschema tag)", p.Name)
		}
	}
	return nil
}

// objectWriter builds a JSON object from members that are already JSON.
type objectWriter []byte

func (w *objectWriter) add(name string, value []byte) {
	*w = append(*w, ',')
	*w = append(*w, quote(name)...)
	*w = append(*w, ':')
	*w = append(*w, value...)
}

func (w *objectWriter) close() []byte {
	if len(*w) == 0 {
		return []byte("{}")
	}
	(*w)[0] = '{'
	return append(*w, '}')
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
