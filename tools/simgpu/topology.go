package simgpu

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// gpuID and renderMinor are also in the driver's source.
	gpuID       = 1
	renderMinor = 128

	firstSIMD       = 0x80001000
	vendorAMD       = 0x1002
	doorbellsOfAQL  = 2 << 12
	heapSystem      = 0
	heapHostVisible = 1
	linkPCIe        = 2
	cacheOfGPUData  = 9
)

// properties is a file of sysfs with a name and a number on each line.
type properties map[string]int

func (p properties) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p)) {
		fmt.Fprintln(&text, name, p[name])
	}
	return text.String()
}

// Topology returns the driver's files in sysfs, by path, for a machine with one CPU and this GPU.
func (m Model) Topology() map[string]string {
	cpu := properties{
		"cpu_cores_count": 1, "simd_count": 0, "mem_banks_count": 1, "caches_count": 0, "io_links_count": 1,
		"cpu_core_id_base": 0, "max_engine_clk_ccompute": 2000,
	}
	gpu := properties{
		"cpu_cores_count": 0, "simd_count": 16, "mem_banks_count": 1, "caches_count": 2, "io_links_count": 1,
		"gfx_target_version": m.targetVersion, "vendor_id": vendorAMD, "device_id": m.deviceID,
		"location_id": 256, "drm_render_minor": renderMinor, "fw_version": 200, "capability": doorbellsOfAQL,
		"num_xcc": 1, "array_count": 1, "simd_arrays_per_engine": 1, "cu_per_simd_array": 4, "simd_per_cu": 4,
		"simd_id_base": firstSIMD, "max_waves_per_simd": 8, "wave_front_size": 64, "lds_size_in_kb": 64,
		"max_slots_scratch_cu": 32, "num_sdma_engines": 0, "num_cp_queues": 24, "max_engine_clk_fcompute": 1000,
	}
	return map[string]string{
		"generation_id":     "1\n",
		"system_properties": properties{"platform_oem": 0, "platform_id": 0, "platform_rev": 0}.String(),

		"nodes/0/gpu_id":                 "0\n",
		"nodes/0/name":                   "\n",
		"nodes/0/properties":             cpu.String(),
		"nodes/0/mem_banks/0/properties": memoryBank(heapSystem, 8<<30),
		"nodes/0/io_links/0/properties":  link(0, 1),

		"nodes/1/gpu_id":                 fmt.Sprintln(gpuID),
		"nodes/1/name":                   "simgpu\n",
		"nodes/1/properties":             gpu.String(),
		"nodes/1/mem_banks/0/properties": memoryBank(heapHostVisible, 4<<30),
		"nodes/1/io_links/0/properties":  link(1, 0),
		"nodes/1/caches/0/properties":    cache(1, 16),
		"nodes/1/caches/1/properties":    cache(2, 4096),
	}
}

func memoryBank(heap, bytes int) string {
	return properties{"heap_type": heap, "size_in_bytes": bytes, "flags": 0, "width": 64, "mem_clk_max": 1000}.String()
}

func link(from, to int) string {
	return properties{"type": linkPCIe, "node_from": from, "node_to": to, "weight": 20, "flags": 1}.String()
}

func cache(level, kibibytes int) string {
	return properties{"processor_id_low": firstSIMD, "level": level, "size": kibibytes, "cache_line_size": 64, "type": cacheOfGPUData}.String()
}
