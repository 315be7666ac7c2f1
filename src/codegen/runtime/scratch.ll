; The scratch pool: blocks of anonymous memory that no nest is using, kept for the next call.
;
; A thread owns a block from the moment that it takes the pointer out of a slot. There is no lock
; and no call to the allocator, so both functions are reentrant and async-signal-safe, and a forked
; child finds a consistent pool. The first 64 bytes of a block hold its mapped size.
;
; @__tessera_scratch_pool_v1 is { retained bytes, slots }. The linkers merge its definitions.

define ptr @tessera.acquire_scratch(i64 %bytes) {
entry:
  %required = add i64 %bytes, 64
  %first = call i64 @tessera.hash_stack_address()
  br label %probe

probe:
  %probe_count = phi i64 [ 0, %entry ], [ %next_count, %next ]
  %slot = call ptr @tessera.locate_slot(i64 %first, i64 %probe_count)
  %cached = call ptr @tessera.take_block(ptr %slot)
  %is_empty = icmp eq ptr %cached, null
  br i1 %is_empty, label %next, label %check_size

next:
  %next_count = add i64 %probe_count, 1
  %has_more = icmp ult i64 %next_count, SLOT_COUNT
  br i1 %has_more, label %probe, label %map

check_size:
  %cached_size = load i64, ptr %cached
  %fits = icmp uge i64 %cached_size, %required
  br i1 %fits, label %found, label %replace

replace:
  call void @tessera.unmap_pages(ptr %cached, i64 %cached_size)
  br label %map

; The size is rounded up to 64 KiB, and by up to a quarter, so that a growing size is seldom remapped.
map:
  %zero_count = call i64 @llvm.ctlz.i64(i64 %required, i1 true)
  %quarter_mask = lshr i64 2305843009213693951, %zero_count
  %mask = or i64 %quarter_mask, 65535
  %last_byte = or i64 %required, %mask
  %size = add i64 %last_byte, 1
  %mapped = call ptr @tessera.map_pages(i64 %size)
  %has_failed = icmp eq ptr %mapped, null
  br i1 %has_failed, label %failed, label %initialise

initialise:
  store i64 %size, ptr %mapped
  br label %found

found:
  %block = phi ptr [ %cached, %check_size ], [ %mapped, %initialise ]
  %memory = getelementptr i8, ptr %block, i64 64
  ret ptr %memory

failed:
  ret ptr null
}

define void @tessera.release_scratch(ptr %memory) {
entry:
  %block = getelementptr i8, ptr %memory, i64 -64
  %size = load i64, ptr %block
  %first = call i64 @tessera.hash_stack_address()
  %retained = atomicrmw add ptr @__tessera_scratch_pool_v1, i64 %size monotonic
  %total = add i64 %retained, %size
  %is_within_bound = icmp ule i64 %total, MAX_RETAINED_BYTES
  br i1 %is_within_bound, label %probe, label %unmap

probe:
  %probe_count = phi i64 [ 0, %entry ], [ %next_count, %next ]
  %slot = call ptr @tessera.locate_slot(i64 %first, i64 %probe_count)
  %exchange = cmpxchg ptr %slot, ptr null, ptr %block release monotonic
  %is_stored = extractvalue { ptr, i1 } %exchange, 1
  br i1 %is_stored, label %done, label %next

next:
  %next_count = add i64 %probe_count, 1
  %has_more = icmp ult i64 %next_count, SLOT_COUNT
  br i1 %has_more, label %probe, label %unmap

unmap:
  %unused = atomicrmw sub ptr @__tessera_scratch_pool_v1, i64 %size monotonic
  call void @tessera.unmap_pages(ptr %block, i64 %size)
  br label %done

done:
  ret void
}

; A destructor, so that unloading a shared library leaks no block.
define void @tessera.drain_scratch() {
entry:
  br label %probe

probe:
  %index = phi i64 [ 0, %entry ], [ %next_index, %next ]
  %slot = call ptr @tessera.locate_slot(i64 0, i64 %index)
  %block = call ptr @tessera.take_block(ptr %slot)
  %is_empty = icmp eq ptr %block, null
  br i1 %is_empty, label %next, label %unmap

unmap:
  %size = load i64, ptr %block
  call void @tessera.unmap_pages(ptr %block, i64 %size)
  br label %next

next:
  %next_index = add i64 %index, 1
  %has_more = icmp ult i64 %next_index, SLOT_COUNT
  br i1 %has_more, label %probe, label %done

done:
  ret void
}

; Empties %slot and returns its block, or null.
define internal ptr @tessera.take_block(ptr %slot) {
entry:
  %seen = load atomic ptr, ptr %slot monotonic, align 8
  %seems_empty = icmp eq ptr %seen, null
  br i1 %seems_empty, label %empty, label %take

take:
  %block = atomicrmw xchg ptr %slot, ptr null acquire
  %is_empty = icmp eq ptr %block, null
  br i1 %is_empty, label %empty, label %taken

taken:
  %size = load i64, ptr %block
  %unused = atomicrmw sub ptr @__tessera_scratch_pool_v1, i64 %size monotonic
  ret ptr %block

empty:
  ret ptr null
}

define internal ptr @tessera.locate_slot(i64 %first, i64 %probe_count) {
  %sum = add i64 %first, %probe_count
  %index = urem i64 %sum, SLOT_COUNT
  %slot = getelementptr { i64, [SLOT_COUNT x ptr] }, ptr @__tessera_scratch_pool_v1, i64 0, i32 1, i64 %index
  ret ptr %slot
}

; Each thread starts probing at a slot of its own, and so tends to get the block in its own cache.
define internal i64 @tessera.hash_stack_address() {
  %stack = call ptr @llvm.stacksave.p0()
  %address = ptrtoint ptr %stack to i64
  %megabytes = lshr i64 %address, 20
  %scrambled = mul i64 %megabytes, 11400714819323198485
  %hash = lshr i64 %scrambled, 48
  ret i64 %hash
}
