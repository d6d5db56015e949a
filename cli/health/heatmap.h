/* The OSTs' load as a map of coloured cells. */
#pragma once

/* Draws the state folder's load table every second, until the program is interrupted. On a
 * terminal each frame replaces the last. Returns only if the output fails. */
void heatmap_watch(const char *state_dir);
