CC = clang-22
CFLAGS = -O2 $(shell pkg-config --cflags tessera)

example: main.o product.o
	$(CC) $(CFLAGS) $^ -o $@
