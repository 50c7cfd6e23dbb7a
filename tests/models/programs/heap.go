// A Go program that also has the C library's malloc, which it does not use for this.
package main

import "C"

var kept []byte

func main() {
	kept = make([]byte, 1000)
}
