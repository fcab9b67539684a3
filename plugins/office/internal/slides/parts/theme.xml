<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Paddock">
  <a:themeElements>
    <a:clrScheme name="Paddock">
      <a:dk1><a:srgbClr val="1F2430"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="1F3A5F"/></a:dk2>
      <a:lt2><a:srgbClr val="EEF2F7"/></a:lt2>
      <a:accent1><a:srgbClr val="2E86C8"/></a:accent1>
      <a:accent2><a:srgbClr val="E08A2E"/></a:accent2>
      <a:accent3><a:srgbClr val="3F9A6B"/></a:accent3>
      <a:accent4><a:srgbClr val="8A5FB8"/></a:accent4>
      <a:accent5><a:srgbClr val="C8504A"/></a:accent5>
      <a:accent6><a:srgbClr val="6B7280"/></a:accent6>
      <a:hlink><a:srgbClr val="0B5CAD"/></a:hlink>
      <a:folHlink><a:srgbClr val="6B4A9A"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="Paddock">
      <a:majorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
      <a:minorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Paddock">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
