package devenv

import "path/filepath"

const programName = "rocm_configure"

// BuildProgram builds the checkout's rocm_configure into dir. It is static, so every Machine can run it.
func BuildProgram(dir string) (string, error) {
	checkout, err := CheckoutDir()
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, programName)
	return program, run(Host().Command(checkout, []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-buildvcs=false", "-o", program, "./rocm_configure"))
}
