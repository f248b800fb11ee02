// <linux/kfd_ioctl.h> includes this header of libdrm, but needs only these of it.
#include <linux/types.h>
