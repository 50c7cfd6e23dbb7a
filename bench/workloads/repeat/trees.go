// trees SIZE PADDING: goroutines build trees and maps, which keeps the collector busy.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
)

type node struct{ left, right *node }

func build(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{build(depth - 1), build(depth - 1)}
}

func (n *node) size() int {
	if n == nil {
		return 0
	}
	return 1 + n.left.size() + n.right.size()
}

func main() {
	size, _ := strconv.Atoi(os.Args[1])
	total, _ := strconv.Atoi(os.Args[2])
	for total > 0 {
		total--
	}
	jobs, results := make(chan int, size*6), make(chan int)
	for job := 0; job < cap(jobs); job++ {
		jobs <- job
	}
	close(jobs)
	for worker := 0; worker < runtime.NumCPU(); worker++ {
		go func() {
			for job := range jobs {
				names := map[string]*node{}
				for n := 0; n < 60; n++ {
					names[strconv.Itoa(n+job)] = build(4)
				}
				results <- names[strconv.Itoa(job)].size()
			}
		}()
	}
	for job := 0; job < cap(jobs); job++ {
		total += <-results
	}
	fmt.Println(total)
}
