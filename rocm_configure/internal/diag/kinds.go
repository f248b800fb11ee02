package diag

// Kinds lists every kind, so that a test can hold the manual against it.
var Kinds []Kind

func kind(id string, severity Severity) Kind {
	Kinds = append(Kinds, Kind{id, severity})
	return Kind{id, severity}
}

// Errors: a setting cannot be honoured.
var (
	SettingInvalid    = kind("setting-invalid", Error)
	ROCmNotFound      = kind("rocm-not-found", Error)
	PathUnusable      = kind("path-unusable", Error)
	ArchiveNotFetched = kind("archive-not-fetched", Error)
	CompilerFailed    = kind("compiler-failed", Error)
	TargetInvalid     = kind("target-invalid", Error)
	TargetUnsupported = kind("target-unsupported", Error)
	TargetNotLocked   = kind("target-not-locked", Error)
	RequirementUnmet  = kind("requirement-unmet", Error)
	StaleHint         = kind("stale-hint", Error)
	TargetsStored     = kind("targets-stored", Error)
	VariablesIgnored  = kind("variables-ignored", Error)
)

// Warnings: some target will fail to build or to run.
var (
	FileUnreadable       = kind("file-unreadable", Warning)
	HipccUnknown         = kind("hipcc-unknown", Warning)
	VersionUnknown       = kind("version-unknown", Warning)
	CompilerMissing      = kind("compiler-missing", Warning)
	BitcodeMissing       = kind("bitcode-missing", Warning)
	ReleaseMismatch      = kind("release-mismatch", Warning)
	HeadersOnly          = kind("headers-only", Warning)
	NeedUnresolved       = kind("need-unresolved", Warning)
	NeedFromSystem       = kind("need-from-system", Warning)
	LibraryShadowed      = kind("library-shadowed", Warning)
	LibstdcxxTooOld      = kind("libstdcxx-too-old", Warning)
	KernelsMissing       = kind("kernels-missing", Warning)
	TargetLeftOut        = kind("target-left-out", Warning)
	TargetsNotOfWorkers  = kind("targets-not-of-workers", Warning)
	PinMissesGPU         = kind("pin-misses-gpu", Warning)
	DeviceMissing        = kind("device-missing", Warning)
	DeviceDenied         = kind("device-denied", Warning)
	VariableOtherInstall = kind("variable-other-install", Warning)
)

// Notes: why an answer is what it is.
var (
	ROCmOff         = kind("rocm-off", Note)
	OtherInstalls   = kind("other-installs", Note)
	VersionDerived  = kind("version-derived", Note)
	RuntimeOnly     = kind("runtime-only", Note)
	TargetsDetected = kind("targets-detected", Note)
	TargetsNone     = kind("targets-none", Note)
	WSL             = kind("wsl", Note)
)
