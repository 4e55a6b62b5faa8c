package tomlfile

// A Check keeps the first error of many reads, so that a table's keys can be read one after another.
type Check struct{ Err error }

// Keep records err unless an earlier error is recorded.
func (c *Check) Keep(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// Text is Value.Text with its error kept.
func (c *Check) Text(v Value) string {
	s, err := v.Text()
	c.Keep(err)
	return s
}

// Bool is Value.Bool with its error kept.
func (c *Check) Bool(v Value) bool {
	b, err := v.Bool()
	c.Keep(err)
	return b
}

// Int is Value.Int with its error kept.
func (c *Check) Int(v Value, least, most int64) int64 {
	n, err := v.Int(least, most)
	c.Keep(err)
	return n
}

// Float is Value.Float with its error kept.
func (c *Check) Float(v Value, least, most float64) float64 {
	x, err := v.Float(least, most)
	c.Keep(err)
	return x
}
