// model_static.mlir with dynamic shapes.
func.func private @model(%x: tensor<?x?x?xf32>, %row: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %batch = tensor.dim %x, %c0 : tensor<?x?x?xf32>
  %x1 = tensor.dim %x, %c1 : tensor<?x?x?xf32>
  %x2 = tensor.dim %x, %c2 : tensor<?x?x?xf32>
  %rows = affine.apply affine_map<()[n] -> (n - 20)>()[%x1]
  %width = affine.apply affine_map<()[n] -> (n - 64)>()[%x2]
  %slice = tensor.extract_slice %x[0, %row, 32] [%batch, %rows, %width] [1, 1, 1]
      : tensor<?x?x?xf32> to tensor<?x?x?xf32>
  %matrix = tensor.collapse_shape %slice [[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
  %height = tensor.dim %matrix, %c0 : tensor<?x?xf32>
  %empty = tensor.empty(%width, %height) : tensor<?x?xf32>
  %turned = linalg.transpose ins(%matrix : tensor<?x?xf32>) outs(%empty : tensor<?x?xf32>)
      permutation = [1, 0]
  %padded = tensor.pad %turned low[1, 3] high[1, 5] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %p0 = tensor.dim %padded, %c0 : tensor<?x?xf32>
  %left = tensor.extract_slice %padded[0, 0] [%p0, 500] [1, 1] : tensor<?x?xf32> to tensor<?x500xf32>
  %joined = tensor.concat dim(1) %padded, %left : (tensor<?x?xf32>, tensor<?x500xf32>) -> tensor<?x?xf32>
  %j1 = tensor.dim %joined, %c1 : tensor<?x?xf32>
  %down = affine.apply affine_map<()[n] -> (n ceildiv 8)>()[%p0]
  %across = affine.apply affine_map<()[n] -> (n ceildiv 32)>()[%j1]
  %tiles = tensor.empty(%down, %across) : tensor<?x?x32x8xf32>
  %packed = linalg.pack %joined padding_value(%one : f32) inner_dims_pos = [1, 0] inner_tiles = [32, 8]
      into %tiles : tensor<?x?xf32> -> tensor<?x?x32x8xf32>
  %result = tensor.collapse_shape %packed [[0, 1, 2, 3]] : tensor<?x?x32x8xf32> into tensor<?xf32>
  return %result : tensor<?xf32>
}

// Twenty windows. The checksum takes the first row of tiles of each, and then all of the last.
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c19 = arith.constant 19 : index
  %zero = arith.constant 0 : i64
  %n = arith.constant 3404800 : index
  %data = func.call @data_f32(%n) : (index) -> tensor<?xf32>
  %flat = tensor.cast %data : tensor<?xf32> to tensor<3404800xf32>
  %input = tensor.expand_shape %flat [[0, 1, 2]] output_shape [4, 532, 1600]
      : tensor<3404800xf32> into tensor<4x532x1600xf32>
  %x = tensor.cast %input : tensor<4x532x1600xf32> to tensor<?x?x?xf32>
  %early = scf.for %row = %c0 to %c19 step %c1 iter_args(%seed = %zero) -> i64 {
    %result = func.call @model(%x, %row) : (tensor<?x?x?xf32>, index) -> tensor<?xf32>
    %part = tensor.extract_slice %result[0] [20480] [1] : tensor<?xf32> to tensor<20480xf32>
    %any = tensor.cast %part : tensor<20480xf32> to tensor<?xf32>
    %sum = func.call @sum_f32(%any, %seed) : (tensor<?xf32>, i64) -> i64
    scf.yield %sum : i64
  }
  %last = func.call @model(%x, %c19) : (tensor<?x?x?xf32>, index) -> tensor<?xf32>
  %sum = func.call @sum_f32(%last, %early) : (tensor<?xf32>, i64) -> i64
  vector.print %sum : i64
  return
}
