; Anonymous memory from Windows.

declare ptr @VirtualAlloc(ptr, i64, i32, i32) nounwind
declare i32 @VirtualFree(ptr, i64, i32) nounwind

define internal ptr @tessera.map_pages(i64 %size) {
  ; MEM_COMMIT | MEM_RESERVE is 12288, and PAGE_READWRITE is 4.
  %pages = call ptr @VirtualAlloc(ptr null, i64 %size, i32 12288, i32 4)
  ret ptr %pages
}

define internal void @tessera.unmap_pages(ptr %pages, i64 %size) {
  ; MEM_RELEASE is 32768.
  %unused = call i32 @VirtualFree(ptr %pages, i64 0, i32 32768)
  ret void
}
