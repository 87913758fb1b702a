// Calls the entry points of restride.mlir where MLIR's own memref.reshape goes wrong, under
// automatic deallocation. It prints a line for each case.

// 0, 1, 2 and so on.
func.func private @iota(%n: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  return %m : memref<?xi32>
}

// Prints the sizes, and the sum of element i times i + 1.
func.func private @show(%u: memref<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.cast %u : memref<*xi32> to memref<?x?xi32>
  %rows = memref.dim %m, %c0 : memref<?x?xi32>
  %columns = memref.dim %m, %c1 : memref<?x?xi32>
  %count = arith.muli %rows, %columns : index
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%acc = %c0) -> index {
    %row = arith.divui %i, %columns : index
    %column = arith.remui %i, %columns : index
    %x = memref.load %m[%row, %column] : memref<?x?xi32>
    %v = arith.index_cast %x : i32 to index
    %weight = arith.addi %i, %c1 : index
    %term = arith.muli %v, %weight : index
    %next = arith.addi %acc, %term : index
    scf.yield %next : index
  }
  vector.print %rows : index punctuation <comma>
  vector.print %columns : index punctuation <comma>
  vector.print %sum : index
  return
}

memref.global "private" constant @three_by_two : memref<2xi32> = dense<[3, 2]>
memref.global "private" constant @spaced : memref<4xi64> = dense<[7, 2, 7, 3]>
memref.global "private" constant @any_by_1024 : memref<2xindex> = dense<[-1, 1024]>

// The source is dense and owned here, so a view of it would be freed twice or never.
func.func private @reshape_local(%n: index) -> memref<*xi32> {
  %m = func.call @iota(%n) : (index) -> memref<?xi32>
  %u = memref.cast %m : memref<?xi32> to memref<*xi32>
  %g = memref.get_global @any_by_1024 : memref<2xindex>
  %shape = memref.cast %g : memref<2xindex> to memref<?xindex, strided<[?], offset: ?>>
  %r = func.call @restride_reshape_i32_index(%u, %shape)
      : (memref<*xi32>, memref<?xindex, strided<[?], offset: ?>>) -> memref<*xi32>
  return %r : memref<*xi32>
}

func.func @run() {
  %c24 = arith.constant 24 : index
  %flat = func.call @iota(%c24) : (index) -> memref<?xi32>

  // An unranked source with an offset and strides: 7, 9, 11, 19, 21, 23.
  %window = memref.reinterpret_cast %flat to offset: [7], sizes: [2, 3], strides: [12, 2]
      : memref<?xi32> to memref<2x3xi32, strided<[12, 2], offset: 7>>
  %u = memref.cast %window : memref<2x3xi32, strided<[12, 2], offset: 7>> to memref<*xi32>
  %g32 = memref.get_global @three_by_two : memref<2xi32>
  %s32 = memref.cast %g32 : memref<2xi32> to memref<?xi32, strided<[?], offset: ?>>
  %a = func.call @restride_reshape_i32_i32(%u, %s32)
      : (memref<*xi32>, memref<?xi32, strided<[?], offset: ?>>) -> memref<*xi32>
  func.call @show(%a) : (memref<*xi32>) -> ()

  // A shape of dynamic length, with an offset and a stride: 2, 3.
  %g64 = memref.get_global @spaced : memref<4xi64>
  %odd = memref.subview %g64[1] [2] [2] : memref<4xi64> to memref<2xi64, strided<[2], offset: 1>>
  %s64 = memref.cast %odd
      : memref<2xi64, strided<[2], offset: 1>> to memref<?xi64, strided<[?], offset: ?>>
  %b = func.call @restride_reshape_i32_i64(%u, %s64)
      : (memref<*xi32>, memref<?xi64, strided<[?], offset: ?>>) -> memref<*xi32>
  func.call @show(%b) : (memref<*xi32>) -> ()

  // A result that escapes its function, large enough for the hooks to use the block cache.
  %large = arith.constant 524288 : index
  %c = func.call @reshape_local(%large) : (index) -> memref<*xi32>
  func.call @show(%c) : (memref<*xi32>) -> ()

  // 24 elements do not make rows of 1024.
  %d = func.call @reshape_local(%c24) : (index) -> memref<*xi32>
  func.call @show(%d) : (memref<*xi32>) -> ()
  return
}
