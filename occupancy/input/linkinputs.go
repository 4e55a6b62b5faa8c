package input

import (
	"github.com/launchfit/launchfit/internal/behavior"
)

// shareLinkInputs lets the kept PTX of each relocatable kernel reach the other modules, where its callees may be.
func (p *Program) shareLinkInputs() {
	var inputs []behavior.LinkInput
	for _, m := range p.modules {
		if !m.Relocatable {
			continue
		}
		input := behavior.LinkInput{PTX: map[int][]byte{}, Cubins: map[int][]byte{}}
		for _, image := range m.Images {
			switch {
			case image.Content == nil:
			case image.Target.PTX:
				input.PTX[int(image.Target.CC)] = image.Content
			default:
				input.Cubins[int(image.Target.CC)] = image.Content
			}
		}
		inputs = append(inputs, input)
	}
	for k := range p.kernels() {
		if k.Behavior != nil && k.Behavior.Source != nil && k.Behavior.Source.Relocatable {
			k.Behavior.Source.LinkInputs = inputs
		}
	}
}
