// Package crosstool is the compiler driver of the C++ toolchain for XLA's builds.
package crosstool
