#pragma once

#define EMBER_SAMPLE_URI "resource:///org/emberline/Emberline/sample/orders.jfr"

/* Opens the files in a window, in the instance that is running if there is one. Returns the exit status. */
int ember_application_run (int argc, char **argv);
