// Package suite holds the kernels that the cost model is fitted to and scored on, and the test that
// holds their proofs against a GPU.
package suite
