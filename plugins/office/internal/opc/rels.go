package opc

import (
	"path"
	"strings"
)

// Rel is a link from a part to another part, or to something outside the package.
type Rel struct {
	ID string
	// Type is the last segment of the type's URI, such as "styles". Strict and
	// transitional documents agree on it.
	Type string
	// Target is a part's name, or the address as written if External.
	Target   string
	External bool
}

// Rels are one part's relationships. A lookup that fails gives the zero Rel.
type Rels struct {
	list []Rel
	byID map[string]int
}

// RelsPart names the part that holds the relationships of another. The
// package's own are those of "".
func RelsPart(part string) string {
	folder, file := path.Split(part)
	return folder + "_rels/" + file + ".rels"
}

// Rels reads a part's relationships. It need not have any.
func (p *Package) Rels(part string) (Rels, error) {
	root, err := p.ParseOptional(RelsPart(part))
	if err != nil {
		return Rels{}, err
	}
	rels := Rels{byID: map[string]int{}}
	for n := range root.Children() {
		r := Rel{
			ID:       n.Attr("Id"),
			Type:     path.Base(n.Attr("Type")),
			Target:   n.Attr("Target"),
			External: n.Attr("TargetMode") == "External",
		}
		if !r.External {
			r.Target = p.resolve(part, r.Target)
		}
		rels.byID[r.ID] = len(rels.list)
		rels.list = append(rels.list, r)
	}
	return rels, nil
}

// resolve spells the target as the archive does, so that targets can be compared.
func (p *Package) resolve(from, target string) string {
	target = strings.ReplaceAll(target, `\`, "/")
	if !strings.HasPrefix(target, "/") {
		target = "/" + path.Dir(from) + "/" + target
	}
	name := path.Clean(target)[1:]
	if f := p.parts[key(name)]; f != nil {
		return strings.ReplaceAll(f.Name, `\`, "/")
	}
	return name
}

// ByID is the relationship that an r:id attribute names.
func (rs Rels) ByID(id string) Rel {
	if at, ok := rs.byID[id]; ok && id != "" {
		return rs.list[at]
	}
	return Rel{}
}

// List has every relationship, in the order in which they are stored.
func (rs Rels) List() []Rel { return rs.list }

// First is the first relationship of the type that leads to a part.
func (rs Rels) First(relType string) Rel {
	if all := rs.All(relType); len(all) > 0 {
		return all[0]
	}
	return Rel{}
}

// All lists the relationships of the type that lead to a part.
func (rs Rels) All(relType string) []Rel {
	var all []Rel
	for _, r := range rs.list {
		if !r.External && strings.EqualFold(r.Type, relType) {
			all = append(all, r)
		}
	}
	return all
}
