; Anonymous memory from the C library of FreeBSD or of Apple's systems.

declare ptr @mmap(ptr, i64, i32 signext, i32 signext, i32 signext, i64) nounwind
declare signext i32 @munmap(ptr, i64) nounwind

define internal ptr @tessera.map_pages(i64 %size) {
  ; PROT_READ | PROT_WRITE is 3, and MAP_PRIVATE | MAP_ANON is 4098.
  %result = call ptr @mmap(ptr null, i64 %size, i32 signext 3, i32 signext 4098, i32 signext -1, i64 0)
  %is_error = icmp eq ptr %result, inttoptr (i64 -1 to ptr)
  %pages = select i1 %is_error, ptr null, ptr %result
  ret ptr %pages
}

define internal void @tessera.unmap_pages(ptr %pages, i64 %size) {
  %unused = call signext i32 @munmap(ptr %pages, i64 %size)
  ret void
}
