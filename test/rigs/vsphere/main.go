// Starts govmomi's simulator with the user, password and certificate in the working directory, and writes its URL there.
package main

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	_ "github.com/vmware/govmomi/cns/simulator"
	_ "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator"
)

var configuring = regexp.MustCompile(`<(CreateVM_Task|ReconfigVM_Task)[^>]*>\s*<_this[^>]*>([^<]*)`)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A vCenter dates each VM and each version of its configuration. The simulator does neither.
func stamp(changed string) {
	now := time.Now()
	for _, entity := range simulator.Map.All("VirtualMachine") {
		vm := entity.(*simulator.VirtualMachine)
		if vm.Config.CreateDate == nil || vm.Self.Value == changed {
			vm.Config.ChangeVersion = now.Format(time.RFC3339Nano)
		}
		if vm.Config.CreateDate == nil {
			vm.Config.CreateDate = &now
		}
	}
}

func main() {
	read := func(name string) string { return strings.TrimSpace(string(must(os.ReadFile(name)))) }
	model := simulator.VPX()
	model.Datacenter, model.Host, model.ClusterHost, model.Machine = 2, 0, 2, 0
	must(0, model.Create())
	service := model.Service
	service.RegisterEndpoints = true
	service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(read("user"), read("password"))}
	service.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair("server.pem", "server.key"))}}
	server := service.NewServer()

	var turn sync.Mutex // the simulator's maps are not safe for parallel calls
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		turn.Lock()
		defer turn.Unlock()
		service.ServeMux.ServeHTTP(w, r)
		if found := configuring.FindSubmatch(body); found != nil {
			stamp(string(found[2]))
		}
	})
	must(0, os.WriteFile("url", []byte("https://"+server.URL.Host+"/sdk\n"), 0o600))
	select {}
}
