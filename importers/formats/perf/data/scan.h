/* The first pass over the records: it applies the side-band records and divides the files into blocks. */
#pragma once

#include "importers/formats/perf/data/recording.h"

/* Fills in `recording`, whose header and files are set, and adds notices for what cannot be read. */
void ember_perf_scan_records (EmberPerfRecording *recording);
