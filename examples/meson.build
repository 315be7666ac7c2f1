project('example', 'c')

executable('example', 'main.c', 'product.c', dependencies: dependency('tessera'))
