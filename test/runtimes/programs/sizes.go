package main

import (
	"fmt"
	"runtime/debug"
)

func main() {
	// A negative limit only asks.
	fmt.Println("heap", debug.SetMemoryLimit(-1))
}
