// What restride-report must say of each line: as it stands, and then after restride-route.
#same = affine_map<(i, j) -> (i, j)>
#turned = affine_map<(i, j) -> (j, i)>
#halved = affine_map<(i, j) -> (i floordiv 2, j)>
#move = {indexing_maps = [#turned, #same], iterator_types = ["parallel", "parallel"]}
#repeat = {indexing_maps = [#halved, #same], iterator_types = ["parallel", "parallel"]}
!square = memref<64x64xf32>
!any = memref<?x?xf32>

func.func @moves(%a: !square, %b: !square, %row: memref<64xf32>, %c: !any, %d: !any) {
  linalg.transpose ins(%a : !square) outs(%b : !square) permutation = [1, 0] // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  linalg.broadcast ins(%row : memref<64xf32>) outs(%b : !square) dimensions = [0] // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  linalg.copy ins(%c : !any) outs(%d : !any) // copy, ? bytes, loops => copy, ? bytes, restride
  linalg.generic #move ins(%a : !square) outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

func.func @elements(%a: memref<512xvector<3xf32>>, %b: memref<512xvector<3xf32>>,
                    %c: memref<2048xi1>, %d: memref<2048xi1>) {
  linalg.copy ins(%a : memref<512xvector<3xf32>>) outs(%b : memref<512xvector<3xf32>>) // copy, 8192 bytes, loops => copy, 8192 bytes, restride
  linalg.copy ins(%c : memref<2048xi1>) outs(%d : memref<2048xi1>) // copy, 2048 bytes, loops => copy, 2048 bytes, restride
  return
}

func.func @left_alone(%a: !square, %b: !square, %wide: memref<64x64xf64>, %far: memref<64x64xf32, 1>,
                      %mapped: memref<64x64xf32, #turned>, %c: memref<8xf32>, %d: memref<8xf32>) {
  linalg.copy ins(%c : memref<8xf32>) outs(%d : memref<8xf32>) // copy, 32 bytes, loops => copy, 32 bytes, loops
  linalg.copy ins(%far : memref<64x64xf32, 1>) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  linalg.copy ins(%a : !square) outs(%far : memref<64x64xf32, 1>) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  linalg.copy ins(%mapped : memref<64x64xf32, #turned>) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  linalg.generic #repeat ins(%a : !square) outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  linalg.copy ins(%a : !square) outs(%wide : memref<64x64xf64>)
  linalg.generic #move ins(%a : !square) outs(%b : !square) {
  ^bb0(%in: f32, %out: f32):
    %negative = arith.negf %in : f32
    linalg.yield %negative : f32
  }
  linalg.generic #move ins(%a : !square) outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%in: f32, %out: f32):
    vector.print %in : f32
    linalg.yield %in : f32
  }
  return
}

func.func @copies(%a: !square, %b: !square, %c: memref<64x64xf32, strided<[128, 1]>>) {
  memref.copy %a, %b : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
  memref.copy %a, %c : !square to memref<64x64xf32, strided<[128, 1]>> // copy, 16384 bytes, restride => copy, 16384 bytes, restride
  return
}

#write = {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}
func.func @loads(%a: !square, %b: !square, %start: index, %mask: i1) {
  %last = arith.constant 63 : index
  linalg.generic #write outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.subi %last, %j : index
    %x = memref.load %a[%i, %k] : !square
    linalg.yield %x : f32
  }
  linalg.generic #write outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.xori %i, %j : index
    %x = memref.load %a[%i, %k] : !square
    linalg.yield %x : f32
  }
  linalg.generic #write outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %x = memref.load %a[%i, %start] : !square
    %y = arith.select %mask, %x, %out : f32
    linalg.yield %y : f32
  }
  return
}

func.func @other_copies(%a: !square, %b: !square, %c: !square, %row: memref<64xf32>) {
  linalg.generic {indexing_maps = [#turned, #same, #same], iterator_types = ["parallel", "parallel"]} ins(%a : !square) outs(%b, %c : !square, !square) { // copy, 32768 bytes, loops => copy, 32768 bytes, loops
  ^bb0(%in: f32, %out: f32, %other: f32):
    linalg.yield %in, %in : f32, f32
  }
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i, 0] : !square
    affine.store %x, %row[%i] : memref<64xf32> // copy, ? bytes, loops => copy, ? bytes, loops
  }
  %0 = arith.constant 0 : index
  %tile = vector.load %a[%0, %0] : !square, vector<4x4xf32>
  %turned = vector.transpose %tile, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  vector.store %turned, %b[%0, %0] : !square, vector<4x4xf32> // copy, ? bytes, loops => copy, ? bytes, loops
  %longer = memref.realloc %row : memref<64xf32> to memref<65xf32> // view or copy, 256 bytes, memcpy => view or copy, 256 bytes, memcpy
  return
}

!rows = memref<32x64xf32, strided<[64, 1], offset: ?>>
#in_order = {indexing_maps = [#same, #same], iterator_types = ["reduction", "parallel"]}
func.func @overlaps(%a: !square, %b: !square) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %32 = arith.constant 32 : index
  %top = memref.subview %a[%0, 0] [32, 64] [1, 1] : !square to !rows
  %next = memref.subview %a[%1, 0] [32, 64] [1, 1] : !square to !rows
  %bottom = memref.subview %a[%32, 0] [32, 64] [1, 1] : !square to !rows
  linalg.copy ins(%top : !rows) outs(%bottom : !rows) // copy, 8192 bytes, loops => copy, 8192 bytes, restride
  linalg.copy ins(%top : !rows) outs(%next : !rows) // copy, 8192 bytes, loops => copy, 8192 bytes, loops
  linalg.generic #in_order ins(%a : !square) outs(%b : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  %fresh = memref.alloc() : !square
  linalg.generic #in_order ins(%a : !square) outs(%fresh : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

!tile = memref<?x?xf32, strided<[?, 1], offset: ?>>
func.func @tiles(%a: !any, %b: !any, %rest: index) {
  %4 = affine.min affine_map<(n) -> (n, 4)>(%rest)
  %16 = affine.min affine_map<(n) -> (n, 16)>(%rest)
  %small_a = memref.subview %a[%rest, 0] [%4, %16] [1, 1] : !any to !tile
  %small_b = memref.subview %b[%rest, 0] [%4, %16] [1, 1] : !any to !tile
  linalg.copy ins(%small_a : !tile) outs(%small_b : !tile) // copy, ? bytes, loops => copy, ? bytes, loops
  %large_a = memref.subview %a[%rest, 0] [%16, %16] [1, 1] : !any to !tile
  %large_b = memref.subview %b[%rest, 0] [%16, %16] [1, 1] : !any to !tile
  linalg.copy ins(%large_a : !tile) outs(%large_b : !tile) // copy, ? bytes, loops => copy, ? bytes, restride
  return
}

gpu.module @kernels {
  gpu.func @kernel(%a: !square, %b: !square) kernel {
    linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
    gpu.return
  }
  func.func @helper(%a: !square, %b: !square) {
    linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
    return
  }
}

func.func @devices(%a: !square, %b: !square, %n: index) {
  gpu.launch blocks(%x, %y, %z) in (%nx = %n, %ny = %n, %nz = %n)
             threads(%u, %v, %w) in (%nu = %n, %nv = %n, %nw = %n) {
    linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
    gpu.terminator
  }
  scf.forall (%i) in (1) {
    linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  } {mapping = [#gpu.block<x>]}
  scf.forall (%i) in (1) {
    linalg.copy ins(%a : !square) outs(%b : !square) // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  }
  return
}

module @inner {
  func.func @turn(%a: tensor<8x4xf32>, %b: tensor<4x8xf32>) -> tensor<4x8xf32> {
    %turned = linalg.transpose ins(%a : tensor<8x4xf32>) outs(%b : tensor<4x8xf32>) permutation = [1, 0] // copy, 128 bytes, loops => copy, 128 bytes, loops
    return %turned : tensor<4x8xf32>
  }
  func.func @reverse(%a: tensor<8xf32>) -> tensor<8xf32> {
    %reversed = tosa.reverse %a {axis = 0 : i32} : (tensor<8xf32>) -> tensor<8xf32> // view or copy, ? bytes, not bufferized => view or copy, ? bytes, not bufferized
    return %reversed : tensor<8xf32>
  }
}

func.func @reshapes(%t: tensor<8x8xf32>) -> (tensor<64xf32>, tensor<8x2x4xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<8x8xf32> into tensor<64xf32> // copy, 256 bytes, restride => copy, 256 bytes, restride
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [8, 2, 4] : tensor<8x8xf32> into tensor<8x2x4xf32> // view, 256 bytes => view, 256 bytes
  return %flat, %split : tensor<64xf32>, tensor<8x2x4xf32>
}
