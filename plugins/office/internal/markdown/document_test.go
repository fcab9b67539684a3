package markdown

import (
	"reflect"
	"slices"
	"testing"
)

func TestFrontMatter(t *testing.T) {
	for source, want := range map[string]Properties{
		"\uFEFF---\r\nTitle: Plan: invoice #3\r\nlang: de\r\n---\r\n# H":                 {Title: "Plan: invoice #3", Language: "de"},
		"---\ntitle: 'It''s'\n# why\nauthor:\n- Ann\n- Bo\nkeywords: [a, 007]\n...\n# H": {Title: "It's", Author: "Ann, Bo", Keywords: "a, 007"},
		"---\ndescription: >\n  one\n  two\n\nsubject: [Draft] Q3\n---\n# H":             {Title: "H", Description: "one two", Subject: "[Draft] Q3"},
		"---\ndate: 2027-01-02\nClient: A\nclient: B\n---\n# H":                          {Title: "H", Custom: []Property{{"date", "2027-01-02"}, {"client", "B"}}},
	} {
		if d := ParseDocument(source); !reflect.DeepEqual(d.Properties, want) || len(d.Blocks) != 1 {
			t.Errorf("%q: got %+v, want %+v and one block", source, d, want)
		}
	}
}

func TestProseBetweenRulesIsNoFrontMatter(t *testing.T) {
	for _, source := range []string{"---\nNote: be there\n---\n", "---\ntitle: a\n\nSome prose.\n\n---\n", "---\n# Head\ntitle: a\n---\n", "---\ntitle: a\n"} {
		if got := ParseDocument(source).Blocks; !reflect.DeepEqual(got, Parse(source)) {
			t.Errorf("%q lost text: %+v", source, got)
		}
	}
}

func TestDirectives(t *testing.T) {
	for source, want := range map[string][]Kind{
		"[TOC]\na\n\\newpage \nb":                     {Contents, Paragraph, PageBreak, Paragraph},
		"- a\n\\newpage\n- b\n\n[toc]":                {Paragraph, PageBreak, Paragraph, Contents},
		"a|b\n-|-\n1|2\n\\pagebreak":                  {Table, PageBreak},
		"see [TOC]\n\n\\[TOC]\n\n```\n\\newpage\n```": {Paragraph, Paragraph, Code},
	} {
		var got []Kind
		for _, b := range Parse(source) {
			got = append(got, b.Kind)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", source, got, want)
		}
	}
}

func TestDirectionGoesByMostWords(t *testing.T) {
	for text, want := range map[string]bool{"Paddock هو برنامج": true, "שלום means peace": false, "שלום Ann": true, "Ann שלום": false, "12": true} {
		if got := RightToLeft(text, true); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
