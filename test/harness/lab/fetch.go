// Fetches a URL as containerd would: with Go's own rules for proxies, and Windows' trusted roots.
//
//	fetch ENVIRONMENT_FILE URL
//
// starts itself again with only the variables in that file, which NULs separate.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

func main() {
	if len(os.Args) == 2 {
		fmt.Println(fetch(os.Args[1]))
		return
	}
	block, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	child := exec.Command(os.Args[0], os.Args[2])
	child.Env = strings.FieldsFunc(string(block), func(r rune) bool { return r == 0 })
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	if err := child.Run(); err != nil {
		log.Fatal(err)
	}
}

func fetch(url string) string {
	response, err := (&http.Client{Timeout: time.Minute}).Get(url)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint("HTTP ", response.StatusCode)
}
