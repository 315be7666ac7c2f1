// Arrays allocated by malloc, with no better alignment than an ordinary program's.
#include "data.h"
#include <stdio.h>
#include <stdlib.h>

void *allocate_array(size_t bytes) {
  void *array = malloc(bytes);
  if (!array && bytes > 0) {
    perror("allocate_array");
    exit(1);
  }
  return array;
}

void release_array(void *array) { free(array); }
