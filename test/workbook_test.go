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

func TestABudgetIsRevisedAndTheRevisionUndone(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	s.Call("write_file", rig.Args{"path": "a.xlsx", "content": "Item,Plan\nRent,$1000\nTravel,$500\n"}).OK()
	s.Call("edit_sheet", rig.Args{
		"path": "a.xlsx", "operations": []rig.Args{{"op": "add_chart", "range": "A1:B3", "chart": "pie"}},
		"cells": []rig.Args{{"cell": "B4", "formula": "=SUM(B2:B3)", "format": "$#,##0.00", "bold": true, "fill": "#FFF2CC"}},
	}).OK()
	revised := s.Call("edit_sheet", rig.Args{
		"path": "a.xlsx", "operations": []rig.Args{{"op": "insert_rows", "range": "4:4"}, {"op": "rename_sheet", "name": "Plan 2027"}},
		"cells": []rig.Args{{"cell": "A4", "value": "Training"}, {"cell": "B4", "value": "200"}},
	}).OK().Has("takes in the new rows: B5, a chart")
	s.Call("read_file", rig.Args{"path": "a.xlsx"}).OK().Has("Plan 2027", "| Training | $200 |", "$1,700.00", "| Training | 200 |")
	s.Call("undo", rig.Args{"id": undoIDOf(revised)}).OK()
	s.Call("read_file", rig.Args{"path": "a.xlsx"}).OK().Has("Sheet1", "$1,500.00")
}
