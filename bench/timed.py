"""Runs a command, and writes its seconds, CPU seconds, peak memory and exit code to descriptor 3. Node cannot see a child's memory."""
import json
import os
import sys
import time

start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_CLOSE, 3)])
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
os.write(3, json.dumps({"seconds": seconds, "cpuSeconds": usage.ru_utime + usage.ru_stime, "megabytes": megabytes, "code": os.waitstatus_to_exitcode(status)}).encode())
