// Goroutines, garbage collection, preemption by signal, a recovered fault and a child.
package main

import (
	"fmt"
	"os/exec"
	"runtime"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.size() + t.right.size()
}

func fault() (message any) {
	defer func() { message = recover() }()
	return grow(0).left
}

func main() {
	go func() {
		for { // only a signal can stop this for the collector
		}
	}()
	sizes, total := make(chan int), 0
	for i := 0; i < 200; i++ {
		go func(depth int) { sizes <- grow(depth).size() }(10 + i%7)
	}
	for i := 0; i < 200; i++ {
		total += <-sizes
	}
	runtime.GC()
	fmt.Println(total, fault(), exec.Command("sh", "-c", "exit 5").Run())
}
