// Stands in for containerd's client, which has no Windows build that the lab can install.
//
//	ctr content fetch-object [--hosts-dir FOLDER] REGISTRY/NAME:TAG or REGISTRY/NAME@DIGEST
//
// It uses Go's rules for proxies and Windows' roots, and records each call in C:\lab\ctr.log.
// test/lab-only/ctr.test.ts repeats those calls with the real program.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
)

const manifestTypes = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json"

var (
	reference = regexp.MustCompile(`^([^/]+)/([^:@]+)[:@](.+)$`)
	mirror    = regexp.MustCompile(`\[host\."([^"]+)"\]`)
	labServer = regexp.MustCompile(`^https://[\w.-]+\.lab\.test(:\d+)?$`)
)

func main() {
	object, err := fetchObject(os.Args[1:])
	stderr := ""
	if err != nil {
		stderr = fmt.Sprintf("ctr: %v\n", err)
	}
	if log, err := os.OpenFile(`C:\lab\ctr.log`, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); err == nil {
		json.NewEncoder(log).Encode(map[string]any{"args": os.Args[1:], "stdout": string(object), "stderr": stderr})
	}
	os.Stdout.Write(object)
	os.Stderr.WriteString(stderr)
	if err != nil {
		os.Exit(1)
	}
}

func fetchObject(args []string) ([]byte, error) {
	if len(args) < 3 || args[0] != "content" || args[1] != "fetch-object" {
		return nil, errors.New("the lab has only content fetch-object")
	}
	flags := flag.NewFlagSet("fetch-object", flag.ExitOnError)
	hosts := flags.String("hosts-dir", "", "")
	flags.Parse(args[2:])
	parts := reference.FindStringSubmatch(flags.Arg(0))
	if parts == nil {
		return nil, errors.New("object required")
	}
	server := "https://" + parts[1]
	if *hosts != "" {
		settings, _ := os.ReadFile(filepath.Join(*hosts, parts[1], "hosts.toml"))
		if found := mirror.FindSubmatch(settings); found != nil {
			server = string(found[1])
		}
	}
	// No other name is looked up, or handed to a proxy.
	if !labServer.MatchString(server) {
		return nil, fmt.Errorf("failed to do request: lookup %s: no such host", parts[1])
	}
	url := fmt.Sprintf("%s/v2/%s/%%s/%s", server, parts[2], parts[3])
	object, status, err := get(fmt.Sprintf(url, "manifests"))
	if err == nil && (status == 404 || status == 500) {
		object, status, err = get(fmt.Sprintf(url, "blobs"))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("failed to do request: %w", err)
	case status == 404:
		return nil, fmt.Errorf("%s: not found", flags.Arg(0))
	case status != 200:
		return nil, fmt.Errorf("pulling from host %s failed with status code: %d %s", parts[1], status, http.StatusText(status))
	}
	return object, nil
}

func get(url string) ([]byte, int, error) {
	request, err := http.NewRequest("GET", url, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Accept", manifestTypes)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return body, response.StatusCode, err
}
