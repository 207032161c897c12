SELECT field, policy FROM policies FINAL
