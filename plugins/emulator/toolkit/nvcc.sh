#!/bin/sh
exec "${0%/*}/../../gpulab-emulator-cc" "$@"
