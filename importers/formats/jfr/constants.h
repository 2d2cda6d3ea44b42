/* Interns the rows of a chunk's constant pools in the profile, each once. A missing key is not an error. */
#pragma once

#include "importers/formats/jfr/chunk.h"

EmberThreadId ember_jfr_add_thread (EmberJfrChunk *chunk, EmberJfrRef thread);

/* `detail` is any value with a name, such as a class, a thread state or a path. */
EmberDetailId ember_jfr_add_detail (EmberJfrChunk *chunk, EmberJfrRef detail);

/* This function and ember_jfr_read_frame() are thread-safe. */
EmberFunctionId ember_jfr_add_method (EmberJfrChunk *chunk, EmberJfrRef method);

/* Reads one element of a stack's frames. */
EmberFrameId ember_jfr_read_frame (EmberJfrChunk *chunk, EmberJfrReader *reader);

EmberThreadKind ember_jfr_get_thread_kind (const EmberJfrSchema *schema, EmberJfrRow thread);

/* Returns a number that identifies a Java thread within its JVM. Several can share an OS thread, and so a handle. */
guint64 ember_jfr_get_thread_id (EmberJfrRef thread);
