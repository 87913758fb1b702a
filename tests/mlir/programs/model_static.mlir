// A slice, a collapse, a transpose, a pad, a concat and a ragged pack, with static shapes.
func.func private @model(%x: tensor<4x532x1600xf32>, %row: index) -> tensor<?xf32> {
  %one = arith.constant 1.0 : f32
  %slice = tensor.extract_slice %x[0, %row, 32] [4, 512, 1536] [1, 1, 1]
      : tensor<4x532x1600xf32> to tensor<4x512x1536xf32>
  %matrix = tensor.collapse_shape %slice [[0, 1], [2]] : tensor<4x512x1536xf32> into tensor<2048x1536xf32>
  %empty = tensor.empty() : tensor<1536x2048xf32>
  %turned = linalg.transpose ins(%matrix : tensor<2048x1536xf32>) outs(%empty : tensor<1536x2048xf32>)
      permutation = [1, 0]
  %padded = tensor.pad %turned low[1, 3] high[1, 5] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<1536x2048xf32> to tensor<1538x2056xf32>
  %left = tensor.extract_slice %padded[0, 0] [1538, 500] [1, 1] : tensor<1538x2056xf32> to tensor<1538x500xf32>
  %joined = tensor.concat dim(1) %padded, %left
      : (tensor<1538x2056xf32>, tensor<1538x500xf32>) -> tensor<1538x2556xf32>
  %tiles = tensor.empty() : tensor<193x80x32x8xf32>
  %packed = linalg.pack %joined padding_value(%one : f32) inner_dims_pos = [1, 0] inner_tiles = [32, 8]
      into %tiles : tensor<1538x2556xf32> -> tensor<193x80x32x8xf32>
  %flat = tensor.collapse_shape %packed [[0, 1, 2, 3]] : tensor<193x80x32x8xf32> into tensor<3952640xf32>
  %result = tensor.cast %flat : tensor<3952640xf32> to tensor<?xf32>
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
  %early = scf.for %row = %c0 to %c19 step %c1 iter_args(%seed = %zero) -> i64 {
    %result = func.call @model(%input, %row) : (tensor<4x532x1600xf32>, index) -> tensor<?xf32>
    %part = tensor.extract_slice %result[0] [20480] [1] : tensor<?xf32> to tensor<20480xf32>
    %any = tensor.cast %part : tensor<20480xf32> to tensor<?xf32>
    %sum = func.call @sum_f32(%any, %seed) : (tensor<?xf32>, i64) -> i64
    scf.yield %sum : i64
  }
  %last = func.call @model(%input, %c19) : (tensor<4x532x1600xf32>, index) -> tensor<?xf32>
  %sum = func.call @sum_f32(%last, %early) : (tensor<?xf32>, i64) -> i64
  vector.print %sum : i64
  return
}
