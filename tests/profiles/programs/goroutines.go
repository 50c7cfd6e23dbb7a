package main

import "runtime"

var sink [2]int

//go:noinline
func step(slot, depth int) {
	var room [64]int // makes the stack grow, and so move
	room[depth%64] = depth
	if depth > 0 {
		step(slot, depth-1)
	}
	sink[slot] += room[sink[slot]%64]
}

//go:noinline
func leftWork() { sink[0]++ }

//go:noinline
func rightWork() { sink[1]++ }

//go:noinline
func left(done chan bool) {
	for i := 0; i < 100; i++ {
		step(0, 2*i)
		leftWork()
		runtime.Gosched()
	}
	done <- true
}

//go:noinline
func right(done chan bool) {
	for i := 0; i < 200; i++ {
		rightWork()
		runtime.Gosched()
	}
	done <- true
}

func main() {
	done := make(chan bool)
	go left(done)
	go right(done)
	<-done
	<-done
}
