/* A frame of a folded stack, as each tool writes it:
 *
 *     read_[k]   shop/Cart.total:12_[j]   _ZN4shop5parseEv     stackcollapse scripts, async-profiler
 *     vfs_read+52                                              bpftrace
 *     price (cart.py:7)                                        py-spy
 *     cart.py:price:7                                          Austin, Pyflame
 *     price - cart.rb:7                                        rbspy
 *     cart.py:7 - price                                        Pyroscope
 *     cart.rb:7:in 'price'                                     a Ruby backtrace
 */

#pragma once

#include "model/store/symbols.h"

/* Extends `name`, which `stack` follows, over the semicolons that are part of it, and advances `stack`. */
EmberStr ember_folded_frame_extend (EmberStr name, EmberStr *stack);

/* Removes the first frame from `stack`, which must not be empty. */
static inline EmberStr
ember_folded_frame_take (EmberStr *stack)
{
  const EmberStr name = ember_str_take_until (stack, ';');

  if (G_UNLIKELY (stack->length > 0 && (stack->data[0] == ' ' || stack->data[0] == ':')))
    return ember_folded_frame_extend (name, stack);
  return name;
}

EmberFrameId ember_folded_frame_add (EmberSymbols *symbols, EmberStr name);
