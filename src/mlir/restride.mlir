// Reshape by a shape operand, from librestride-mlir. Put these declarations, or those that you
// use, in front of a program.
//
// @restride_reshape_ELEMENT_SHAPE(source, shape) returns the source's elements in row-major order,
// with the sizes that the shape holds; one of them may be -1. Both may have any offset and strides.
// The result is a fresh buffer with the identity layout, which the caller frees, as automatic
// deallocation does. If the sizes do not fit the source, the result is empty.

func.func private @restride_reshape_i8_i32(memref<*xi8>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xi8> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i8_i64(memref<*xi8>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xi8> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i8_index(memref<*xi8>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xi8> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_i16_i32(memref<*xi16>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xi16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i16_i64(memref<*xi16>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xi16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i16_index(memref<*xi16>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xi16> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_i32_i32(memref<*xi32>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xi32> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i32_i64(memref<*xi32>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xi32> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i32_index(memref<*xi32>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xi32> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_i64_i32(memref<*xi64>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xi64> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i64_i64(memref<*xi64>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xi64> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_i64_index(memref<*xi64>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xi64> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_f16_i32(memref<*xf16>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xf16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f16_i64(memref<*xf16>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xf16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f16_index(memref<*xf16>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xf16> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_bf16_i32(memref<*xbf16>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xbf16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_bf16_i64(memref<*xbf16>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xbf16> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_bf16_index(memref<*xbf16>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xbf16> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_f32_i32(memref<*xf32>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xf32> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f32_i64(memref<*xf32>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xf32> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f32_index(memref<*xf32>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xf32> attributes {llvm.emit_c_interface}

func.func private @restride_reshape_f64_i32(memref<*xf64>, memref<?xi32, strided<[?], offset: ?>>)
    -> memref<*xf64> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f64_i64(memref<*xf64>, memref<?xi64, strided<[?], offset: ?>>)
    -> memref<*xf64> attributes {llvm.emit_c_interface}
func.func private @restride_reshape_f64_index(memref<*xf64>, memref<?xindex, strided<[?], offset: ?>>)
    -> memref<*xf64> attributes {llvm.emit_c_interface}
