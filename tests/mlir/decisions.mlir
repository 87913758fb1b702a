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
  linalg.generic #move ins(%a : !square) outs(%b : !square) {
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

func.func @reshapes(%t: tensor<8x8xf32>) -> (tensor<64xf32>, tensor<8x2x4xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<8x8xf32> into tensor<64xf32> // copy, 256 bytes, restride => copy, 256 bytes, restride
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [8, 2, 4] : tensor<8x8xf32> into tensor<8x2x4xf32> // view, 256 bytes => view, 256 bytes
  return %flat, %split : tensor<64xf32>, tensor<8x2x4xf32>
}
