package test

import (
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestAWorkbookIsTypedAndItsNotesReachTheReply(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	content := "| item | cost | due |\n|---|---|---|\n| 10*20*30 | $650 | 9 Mar 2024 |\n| __init__.py | ($50) | 01/02/2024 |\n"
	s.Call("write_file", rig.Args{"path": "a.xlsx", "content": content}).OK().Has("created", "day and month", `C3 "01/02/2024"`, "undo id")
	s.Call("edit_sheet", rig.Args{"path": "a.xlsx", "cells": []rig.Args{
		{"cell": "D2", "formula": "=B2:B3*2"}, {"cell": "E2", "formula": "=C2+30"},
	}}).OK().Has("D2 into D2:D3")
	s.Call("read_file", rig.Args{"path": "a.xlsx"}).OK().
		Has("| 10*20*30 | $650 | 2024-03-09 | 1300 | 2024-04-08 |", "| __init__.py | ($50) | 01/02/2024 | -100 |")
}
