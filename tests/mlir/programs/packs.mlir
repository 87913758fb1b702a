// A transpose and a pack, and then an unpack and a transpose. The first result is returned, so each
// pair has to move the data once.
func.func private @pack(%x: tensor<64x96xf32>) -> tensor<8x12x8x8xf32> {
  %empty = tensor.empty() : tensor<96x64xf32>
  %turned = linalg.transpose ins(%x : tensor<64x96xf32>) outs(%empty : tensor<96x64xf32>) permutation = [1, 0]
  %tiles = tensor.empty() : tensor<8x12x8x8xf32>
  %packed = linalg.pack %turned outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 8]
      into %tiles : tensor<96x64xf32> -> tensor<8x12x8x8xf32>
  return %packed : tensor<8x12x8x8xf32>
}

func.func private @unpack(%x: tensor<8x12x8x8xf32>) -> tensor<96x64xf32> {
  %empty = tensor.empty() : tensor<12x8x8x8xf32>
  %turned = linalg.transpose ins(%x : tensor<8x12x8x8xf32>) outs(%empty : tensor<12x8x8x8xf32>)
      permutation = [1, 2, 0, 3]
  %plain = tensor.empty() : tensor<96x64xf32>
  %unpacked = linalg.unpack %turned inner_dims_pos = [1, 0] inner_tiles = [8, 8]
      into %plain : tensor<12x8x8x8xf32> -> tensor<96x64xf32>
  return %unpacked : tensor<96x64xf32>
}

func.func @run() {
  %n = arith.constant 6144 : index
  %zero = arith.constant 0 : i64
  %data = func.call @data_f32(%n) : (index) -> tensor<?xf32>
  %flat = tensor.cast %data : tensor<?xf32> to tensor<6144xf32>
  %input = tensor.expand_shape %flat [[0, 1]] output_shape [64, 96] : tensor<6144xf32> into tensor<64x96xf32>
  %packed = func.call @pack(%input) : (tensor<64x96xf32>) -> tensor<8x12x8x8xf32>
  %unpacked = func.call @unpack(%packed) : (tensor<8x12x8x8xf32>) -> tensor<96x64xf32>
  %result = tensor.collapse_shape %unpacked [[0, 1]] : tensor<96x64xf32> into tensor<6144xf32>
  %any = tensor.cast %result : tensor<6144xf32> to tensor<?xf32>
  %sum = func.call @sum_f32(%any, %zero) : (tensor<?xf32>, i64) -> i64
  vector.print %sum : i64
  return
}
