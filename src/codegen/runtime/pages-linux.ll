; Anonymous memory from Linux. Direct system calls need no symbol and leave errno unchanged.

define internal ptr @tessera.map_pages(i64 %size) {
  ; PROT_READ | PROT_WRITE is 3, and MAP_PRIVATE | MAP_ANONYMOUS is 34.
  %result = call i64 @tessera.call_mmap(i64 0, i64 %size, i64 3, i64 34, i64 -1, i64 0)
  %is_error = icmp ugt i64 %result, -4096
  %address = select i1 %is_error, i64 0, i64 %result
  %pages = inttoptr i64 %address to ptr
  ret ptr %pages
}

define internal void @tessera.unmap_pages(ptr %pages, i64 %size) {
  %address = ptrtoint ptr %pages to i64
  %unused = call i64 @tessera.call_munmap(i64 %address, i64 %size, i64 0, i64 0, i64 0, i64 0)
  ret void
}
