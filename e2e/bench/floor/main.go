// Command floor is the least that any mutating webhook can do: it reads a review and answers with a fixed patch.
//
// Usage: floor ADDRESS CERTIFICATE_FILE KEY_FILE PATCH
package main

import (
	"log"
	"net/http"
	"os"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
)

func main() {
	patch := []byte(os.Args[4])
	answer := func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.UnmarshalRead(r.Body, &review) != nil || review.Request == nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
		review.Request = nil
		w.Header().Set("Content-Type", "application/json")
		if err := json.MarshalWrite(w, review); err != nil {
			log.Print(err)
		}
	}
	// The API server speaks HTTP/1.1 to a Service, and so to csi-tailor.
	server := http.Server{Addr: os.Args[1], Handler: http.HandlerFunc(answer), Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	log.Fatal(server.ListenAndServeTLS(os.Args[2], os.Args[3]))
}
