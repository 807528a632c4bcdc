package model

// markRecursive finds the definitions that contain themselves, by Tarjan's
// algorithm. It marks every member of a cycle, so that a tool's schema does not
// depend on which tool was resolved first.
func markRecursive(defs []*Def) {
	type state struct {
		order, low int
		onStack    bool
	}
	states := map[*Def]*state{}
	var stack []*Def
	var visit func(def *Def) *state
	visit = func(def *Def) *state {
		s := &state{order: len(states), low: len(states), onStack: true}
		states[def] = s
		depth := len(stack)
		stack = append(stack, def)
		eachDefIn(def.Body, func(inner *Def) {
			def.Recursive = def.Recursive || inner == def
			if t := states[inner]; t == nil {
				s.low = min(s.low, visit(inner).low)
			} else if t.onStack {
				s.low = min(s.low, t.order)
			}
		})
		if s.low == s.order {
			component := stack[depth:]
			for _, member := range component {
				states[member].onStack = false
				member.Recursive = member.Recursive || len(component) > 1
			}
			stack = stack[:depth]
		}
		return s
	}
	for _, def := range defs {
		if states[def] == nil {
			visit(def)
		}
	}
}

func eachDefIn(v *Value, visit func(*Def)) {
	if def, ok := v.Shape.(*Def); ok {
		visit(def)
		return
	}
	for _, part := range v.Parts() {
		eachDefIn(part, visit)
	}
}
